// What a command prints or saves, so that a later command which runs it can be judged.
import { mayBeCredential } from '../paths';
import { NAME_LISTERS } from '../tables/files';
import { DECODERS, DOWNLOADERS } from '../tables/interpreters';
import { baseName } from '../text';
import { type Command, merge, NOTHING, type Stream, textStream, valuesOf } from './command';
import type { Walk } from './walk';
import { CommandTable } from './command-table';

const ORIGINS = new CommandTable<Stream['origin']>([
  [DOWNLOADERS, 'downloaded'],
  [DECODERS, 'decoded'],
]);
const LISTERS = CommandTable.of(NAME_LISTERS);

export function outputOf(command: Command, walk: Walk): Stream {
  const { program, operands, args, input } = command;
  const values = operands.map(({ value }) => value);
  if (program === 'echo' || program === 'printf') {
    const [format = '', ...rest] = values;
    const filled = program === 'printf' ? format.replace(/%[sb]/g, () => rest.shift() ?? '') : undefined;
    const words = args
      .slice(args.findIndex(({ value }) => !/^-[neE]{1,3}$/.test(value)))
      .map(({ value }) => value);
    const text = filled === undefined ? words.join(' ') : [filled, ...rest].join('\n');
    return {
      ...textStream(text.replaceAll('\\n', '\n')),
      origin: merge(args.map(({ from }) => from)).origin,
    };
  }
  if (['env', 'printenv', 'set', 'export'].includes(program)) return { ...NOTHING, dumpsVariables: true };

  const origin = ORIGINS.matches(command)[0]?.entry;
  if (origin) {
    const output = { ...NOTHING, origin: input.origin ?? origin };
    const named = valuesOf(command, '-o', '-O', '--output', '--output-document').map(({ value }) => value);
    const remote = values
      .filter((value) => value.includes('://'))
      .map((url) => baseName(url.split('?', 1)[0] ?? ''));
    for (const path of [...named, ...remote]) walk.write(path, output);
    return output;
  }
  if (program === 'tee') for (const path of values) walk.write(path, input);
  if (program === 'cp' || program === 'mv') walk.write(values.at(-1) ?? '', walk.contentOf(values[0] ?? ''));

  const listed = listedCredentials(command, walk);
  const fed = merge([input, listed, ...operands.flatMap(({ value, from }) => [from, walk.contentOf(value)])]);
  if (['cat', 'tee', 'sort', 'uniq', 'head', 'tail', 'grep', 'sed', 'tr', 'envsubst'].includes(program))
    return fed;
  return fed.origin ? { ...NOTHING, origin: fed.origin } : listed;
}

/** So that `ls .env* | xargs cat` is seen to open them. `…` stands for whatever else is listed. */
function listedCredentials(command: Command, walk: Walk): Stream {
  const lists = LISTERS.mightName(command);
  const named = lists ? command.operands.map(({ value }) => value) : [];
  const paths = named.filter((path) => mayBeCredential(path, walk.folder));
  return paths.length > 0 ? { texts: [], paths: [...paths, '…'] } : NOTHING;
}
