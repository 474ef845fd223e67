// What a wrapper makes of the effects of the command that it runs.
import type { Effect } from '@holdpoint/contracts';
import { type Arg, type Command, literal, type Stream } from '../shell/command';
import type { Walk } from '../shell/walk';
import type { Wrapper } from '../tables/wrappers';
import { noteStrayPaths } from './files';
import { accountOf, noteRemote } from './network';

const FETCHES_PACKAGE = /^(?:-p|--package|--with|--from|--with-requirements)(?:=|$)/;
const FOLDER_OPTION = /^(?:--directory|--project|--prefix|--cwd|--dir|-C)$/;
/** The options of `ssh` that neither forward nor run anything. */
const PLAIN_SSH =
  /^-(?:[ipltTnqv46]|tt|p\d{1,5}|o|o?(?:ConnectTimeout|BatchMode|StrictHostKeyChecking|ServerAlive\w{1,9}|IdentitiesOnly|LogLevel)=[\w-]{1,20})$/i;

const runsCode = ({ kind }: Effect) =>
  kind === 'check' || kind === 'run' || kind === 'install' || kind === 'unknown';

/** `own` are the wrapper's words, and `inner` those of what `read` reads. */
export function noteWrapped(
  wrapper: Wrapper,
  command: Command,
  own: Arg[],
  inner: Arg[],
  walk: Walk,
  read: () => Stream,
): Stream {
  const { effects } = walk;
  const { program, args } = command;
  const words = args.slice(0, args.length - inner.length).map(({ value }) => value);
  if (wrapper.effect === 'none' || wrapper.runs === 'same') {
    noteStrayPaths(own, 'read', effects);
    return read();
  }

  const [folders, mark] = [effects.folders, walk.mark()];
  const moved = args.filter((_, index) => index < words.length && FOLDER_OPTION.test(words[index - 1] ?? ''));
  let output!: Stream;
  const found = effects.apart(() => {
    output = effects.within(wrapper.runs === 'tool' ? moved : [], read);
  });
  effects.folders = folders;
  const reads = inner.length > 0 && walk.onlyReadsSince(mark);
  const name = inner[0]?.value ?? '';

  if (wrapper.runs === 'tool') {
    effects.keep(found);
    if (words.some((word) => FETCHES_PACKAGE.test(word))) effects.here('install', 'add');
    // `npx ls` is whatever the package of that name holds.
    if (!found.some(runsCode) || /^@|@(?!latest$|\d)|^\w[^/]{0,99}\/[^/.]{1,99}$/.test(name))
      effects.add('run', { target: `${program} ${name}` });
    noteStrayPaths(
      args.slice(0, words.length).filter((arg) => !moved.includes(arg)),
      'write',
      effects,
    );
  } else if (wrapper.runs === 'remote') {
    const isPlain = words.every((word, index) =>
      words[index - 1] === '-o' ? PLAIN_SSH.test(`-${word}`) : !word.startsWith('-') || PLAIN_SSH.test(word),
    );
    const port = words.includes('-p') ? `:${words[words.indexOf('-p') + 1]}` : '';
    const host =
      program === 'kubectl'
        ? `the pods of ${accountOf({ ...command, options: command.options.filter(({ index }) => index < words.length) }, walk)}`
        : `${own.at(-1)?.value}${port}`;
    const isExec = program !== 'kubectl' ? isPlain : words.includes('exec');
    noteRemote(
      host,
      (reads || (inner.length > 0 && found.length > 0 && found.every(isRemoteRead))) && isExec,
      effects,
    );
  } else if (wrapper.runs === 'container') noteContainer(words, name, reads, found, walk);
  else if (wrapper.runs === 'root') {
    effects.keep(found);
    if (reads) effects.add('run', { target: program, detail: 'reads' });
    else effects.unknown('root');
  } else {
    effects.keep(found);
    effects.unknown();
  }
  return output;
}

/** Such as `sudo journalctl`, or `curl localhost/health`, on the other machine. */
const isRemoteRead = ({ kind, place, target, detail }: Effect) =>
  (kind === 'read' && place !== 'secrets') ||
  detail === 'reads' ||
  (kind === 'remote' && detail === 'read') ||
  (kind === 'fetch' && /^localhost\b/.test(target));

function noteContainer(
  words: string[],
  name: string,
  reads: boolean,
  found: Effect[],
  { effects }: Walk,
): void {
  if (
    words.some((word) =>
      /^(?:-H|--host|--context|--entrypoint|--mount|--pid|--cap-add|--device)(?:=|$)/.test(word),
    )
  )
    return effects.unknown();
  for (const [index, word] of words.entries()) {
    const source = (
      /^(?:-v|--volume)$/.test(words[index - 1] ?? '') ? word : /^(?:-v|--volume=)(.{1,4096})/.exec(word)?.[1]
    )?.split(':', 1)[0];
    if (source && /^[./~$]/.test(source))
      effects.touch(
        word.endsWith(':ro') ? 'read' : 'write',
        { ...literal(source), dynamic: source.includes('$') },
        true,
      );
  }
  const container = `the container ${words.at(-1)}`;
  if (words.includes('exec') && (reads || (found.length > 0 && found.every(isRemoteRead))))
    return noteRemote(container, true, effects);
  // Its files are its own, but what it does beyond them counts as it would here.
  effects.keep(
    found.filter(
      ({ kind, place }) =>
        place === 'secrets' || !['read', 'write', 'delete', 'run', 'check', 'install'].includes(kind),
    ),
  );
  const named = found
    .filter(({ kind }) => kind === 'run' || kind === 'check')
    .map(({ target }) => target || 'tests, builds, linters and formatters');
  if (
    found.some(({ kind }) => kind === 'write' || kind === 'delete' || kind === 'install') &&
    named.length === 0
  )
    return noteRemote(container, false, effects);
  for (const target of named.length > 0 ? named : [name])
    effects.add('run', {
      target: `${target} in ${container}`,
      grantable: container.includes('$') ? 'never' : 'project',
    });
}
