// What a command prints or saves, so that a later command which runs it can be judged.
import { mayBeCredential } from '../paths';
import { NAME_LISTERS } from '../tables/files';
import { DECODERS, DOWNLOADERS } from '../tables/interpreters';
import { baseName } from '../text';
import { type Command, merge, NOTHING, type Stream, textStream, valuesOf } from './command';
import type { Line } from './line';
import { indexByProgram, mightMatch } from './pattern';

const ORIGINS = indexByProgram<Stream['origin']>([
  [DOWNLOADERS, 'downloaded'],
  [DECODERS, 'decoded'],
]);
const LISTERS = indexByProgram([[NAME_LISTERS, true]]);

export function outputOf(command: Command, line: Line): Stream {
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

  const origin = ORIGINS.get(program)?.find(([pattern]) => mightMatch(pattern, command) !== undefined)?.[1];
  if (origin) {
    const output = { ...NOTHING, origin: input.origin ?? origin };
    const named = valuesOf(command, '-o', '-O', '--output', '--output-document').map(({ value }) => value);
    const remote = values
      .filter((value) => value.includes('://'))
      .map((url) => baseName(url.split('?', 1)[0] ?? ''));
    for (const path of [...named, ...remote]) line.write(path, output);
    return output;
  }
  if (program === 'tee') for (const path of values) line.write(path, input);
  if (program === 'cp' || program === 'mv') line.write(values.at(-1) ?? '', line.contentOf(values[0] ?? ''));

  const fed = merge([
    input,
    listedCredentials(command, line),
    ...operands.flatMap(({ value, from }) => [from, line.contentOf(value)]),
  ]);
  if (['cat', 'tee', 'sort', 'uniq', 'head', 'tail', 'grep', 'sed', 'tr', 'envsubst'].includes(program))
    return fed;
  return fed.origin ? { ...NOTHING, origin: fed.origin } : listedCredentials(command, line);
}

/** So that `ls .env* | xargs cat` is seen to open them. `…` stands for whatever else is listed. */
function listedCredentials(command: Command, line: Line): Stream {
  const lists = LISTERS.get(command.program)?.some(([pattern]) => mightMatch(pattern, command) !== undefined);
  const named = lists ? command.operands.map(({ value }) => value) : [];
  const paths = named.filter((path) => mayBeCredential(path, line.folder));
  return paths.length > 0 ? { texts: [], paths: [...paths, '…'] } : NOTHING;
}
