// What a wrapper makes of the effects of the command that it runs.
import type { Effect } from '@holdpoint/contracts';
import { type Arg, type Command, literal, type Stream } from '../shell/command';
import type { Walk } from '../shell/walk';
import { SOURCE_OPTIONS } from '../tables/effects/projects';
import type { Wrapper } from '../tables/wrappers';
import { runsCode } from './effects';
import { noteStrayPaths } from './files';
import { isThisMachine } from './hosts';
import { accountOf, noteRemote } from './network';
import { isCheckName } from './projects';

const FETCHES_PACKAGE =
  /^(?:-[pw]|--package|--with|--from|--spec|--with-requirements|--with-editable)(?:=|$)/;
const FOLDER_OPTION = /^(?:--directory|--project|--prefix|--cwd|--dir|-C)$/;
/** The options of `ssh` that neither forward nor run anything. */
const PLAIN_SSH =
  /^-(?:[ipltTnqv46]|tt|o?UserKnownHostsFile=\/dev\/null|p\d{1,5}|o|o?(?:ConnectTimeout|BatchMode|StrictHostKeyChecking|ServerAlive\w{1,9}|IdentitiesOnly|LogLevel)=[\w-]{1,20})$/i;

/** They choose whose secrets the command gets, and neither write them out nor run anything else. */
const SIGN_IN_WORD = /^(?:--|-[pc]|--(?:project|config|env|env-file)(?:=[\w./-]{1,99})?|[\w.][\w./-]{0,99})$/;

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
    // As in `hatch run test:cov`, where the word names one of the project's scripts.
    const isScript =
      /^(?:hatch|pdm|pipenv|pixi|rye)$/.test(program) && moved.length === 0 && isCheckName(name);
    if (isScript) effects.here('check');
    effects.keep(found.filter(({ kind, target }) => !(isScript && kind === 'run' && target === name)));
    if (words.some((word) => SOURCE_OPTIONS.includes(word.split('=', 1)[0] ?? ''))) effects.unknown();
    // To `uv run`, these choose a member of the workspace and a Python.
    const isOwn = (word: string) => program === 'uv' && /^(?:-p|--package)(?:=|$)/.test(word);
    if (words.some((word) => FETCHES_PACKAGE.test(word) && !isOwn(word))) effects.here('install', 'add');
    // `npx ls` is whatever the package of that name holds.
    if (!(isScript || found.some(runsCode)) || /^@|@(?!latest$|\d)|^\w[^/]{0,99}\/[^/.]{1,99}$/.test(name))
      effects.add('run', { target: `${program} ${name}` });
    noteStrayPaths(
      args.slice(0, words.length).filter((arg) => !moved.includes(arg)),
      'write',
      effects,
    );
  } else if (wrapper.runs === 'prepared') {
    noteStrayPaths(own, 'read', effects);
    effects.keep(found);
    if (!found.some(runsCode)) effects.add('run', { target: program });
  } else if (wrapper.runs === 'remote') {
    const isPlain = words.every((word, index) =>
      words[index - 1] === '-o' ? PLAIN_SSH.test(`-${word}`) : !word.startsWith('-') || PLAIN_SSH.test(word),
    );
    const port = /(?:^| )-p ?(\S{1,20})/.exec(words.join(' '))?.[1];
    const host =
      program === 'kubectl'
        ? `the pods of ${accountOf({ ...command, options: command.options.filter(({ index }) => index < words.length) }, walk)}`
        : `${own.at(-1)?.value}${port ? `:${port}` : ''}`;
    effects.keep(found.filter(reachesFurther));
    const isExec = program !== 'kubectl' ? isPlain : words.includes('exec');
    noteRemote(host, isExec && (reads || (inner.length > 0 && areRemoteReads(found))), effects);
  } else if (wrapper.runs === 'container') noteContainer(words, name, reads, found, walk);
  else if (wrapper.runs === 'root') {
    effects.keep(found);
    if (reads || (found.length > 0 && found.every(({ detail }) => detail === 'reads')))
      effects.add('run', { target: program, detail: 'reads' });
    else effects.unknown('root');
  } else if (
    wrapper.runs === 'signed-in' &&
    found.some(runsCode) &&
    words.every((word) => SIGN_IN_WORD.test(word))
  ) {
    effects.keep(found);
    effects.add('run', { target: [program, ...words].join(' ') });
  } else {
    effects.keep(found);
    effects.unknown();
  }
  return output;
}

/** Such as `sudo journalctl`, or `curl localhost/health`, on the other machine. */
const isRemoteRead = ({ kind, place, detail }: Effect) =>
  (kind === 'read' && (place !== 'secrets' || detail === 'search')) ||
  detail === 'reads' ||
  (kind === 'remote' && detail === 'read') ||
  kind === 'fetch';

const areRemoteReads = (found: Effect[]) => found.length > 0 && found.every(isRemoteRead);

/** What reading a machine does not say: a request or a hop to a third one, or a search for secrets. */
const reachesFurther = ({ kind, place, target }: Effect) =>
  place === 'secrets' ||
  (kind === 'fetch' && !isThisMachine(target)) ||
  (kind === 'remote' && /^[a-z\d]\S{0,300}$/.test(target));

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
  effects.keep(found.filter(reachesFurther));
  const container = `the container ${words.at(-1)}`;
  if (words.includes('exec') && (reads || areRemoteReads(found))) return noteRemote(container, true, effects);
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
  const changes = ({ kind, place }: Effect) =>
    ['write', 'delete', 'install'].includes(kind) &&
    // A test's own paths count as writes.
    (named.length === 0 || kind !== 'write' || place === 'protected');
  if (found.some(changes)) return noteRemote(container, false, effects);
  for (const target of named.length > 0 ? named : [name])
    effects.add('run', {
      target: `${target} in ${container}`,
      grantable: container.includes('$') ? 'never' : 'project',
    });
}
