// `find` and `fd`, whose matches are described by example paths such as `./*.pyc`.
import { setOf } from '../text';
import { type Arg, type Command, literal, merge, NOTHING, type Stream, valuesOf } from './command';
import type { Walk } from './walk';

const ACTIONS = { find: setOf('-exec -execdir -ok -okdir'), fd: setOf('-x -X --exec --exec-batch') };
const NAME_TESTS = setOf('-name -iname -path -ipath -wholename');

export function inspectFind(command: Command, walk: Walk): Stream {
  const { args, source } = command;
  const isFd = command.program === 'fd';
  const own: Arg[] = [];
  const actions: Arg[][] = [];
  let action: Arg[] | undefined;
  for (const arg of args) {
    if (action && (arg.value === ';' || (arg.value === '+' && action.at(-1)?.value === '{}')))
      action = undefined;
    else if (action) action.push(arg);
    else if (ACTIONS[isFd ? 'fd' : 'find'].has(arg.value)) actions.push((action = []));
    else own.push(arg);
  }
  const words = own.map(({ value }) => value);
  const paths = isFd ? fdMatches(command, own.length) : findMatches(words, walk);
  if (!isFd && words.includes('-delete')) actions.push([literal('rm'), literal('{}')]);

  const outputs = actions.map((each) =>
    walk.wrapped(source, () => walk.run(fillIn(each, '{}', paths, isFd, walk), NOTHING, source)),
  );
  // These run in the folder of each match, so their paths start anywhere.
  if (args.some(({ value }) => value === '-execdir' || value === '-okdir')) walk.effects.unknown('path');
  return merge([{ texts: [], paths }, ...outputs]);
}

function findMatches(words: string[], walk: Walk): string[] {
  const afterOptions = words.filter((word) => !/^-[HLPE]$/.test(word));
  const end = afterOptions.findIndex((word) => /^[-(!]/.test(word));
  const roots = end === 0 ? [] : afterOptions.slice(0, end < 0 ? undefined : end);
  const names = words.filter((_, index) => {
    const negated = ['!', '-not'].includes(words[index - 2] ?? '');
    const pruned = words[index + 1] === '-prune' && words[index + 2] === '-o';
    return NAME_TESTS.has(words[index - 1] ?? '') && !negated && !pruned;
  });
  // An alternative that is not about names may match anything.
  const widened = words.some(
    (word, index) =>
      word === '-o' && words[index - 1] !== '-prune' && !NAME_TESTS.has(words[index + 1] ?? ''),
  );
  if (names.length === 0 || widened) names.push(words.includes('-empty') && !widened ? '*.tmp' : '*');
  walk.budget.spend(roots.length * names.length);
  return (roots.length > 0 ? roots : ['.']).flatMap((root) => names.map((name) => `${root}/${name}`));
}

function fdMatches(command: Command, ownCount: number): string[] {
  const [pattern, root] = command.operands.filter(({ index }) => index < ownCount);
  const extensions = valuesOf(command, '-e', '--extension').map(({ value }) => `*.${value}`);
  const names = extensions.length > 0 ? extensions : [pattern?.value.replace(/[\\^$]/g, '') ?? '*'];
  return names.map((name) => `${root?.value ?? '.'}/${name}`);
}

/** Puts each path in the place of the marker, or after the last word if there is none and `appends` is set. */
export function fillIn(words: Arg[], marker: string, paths: string[], appends: boolean, walk: Walk): Arg[] {
  const marked = words.some(({ value }) => value.includes(marker));
  return (marked || !appends ? words : [...words, literal(marker)]).flatMap((word) => {
    if (!word.value.includes(marker)) return [word];
    const pieces = word.value.split(marker);
    // A script stays one word, and is read with the first path.
    return (/\s/.test(word.value) ? paths.slice(0, 1) : paths).map((path) => {
      walk.budget.spend(1, word.value.length + pieces.length * path.length);
      const opaque = word.opaque || word.value.startsWith('-');
      return {
        ...word,
        value: pieces.join(path),
        dynamic: true,
        bulk: true,
        opaque,
        unseen: word.unseen ?? 'names',
      };
    });
  });
}
