// Git: reading, local changes, fetching and pushing.
import { type Arg, type Command, commandOf, hasOption, literal, valuesOf } from '../shell/command';
import { CommandTable } from '../shell/command-table';
import { isHarmlessGitSetting } from '../shell/reading';
import { DROPPING_GIT, isMainBranch, LOCAL_GIT } from '../tables/effects/remotes';
import type { Effects } from './effects';
import { HERE, noteStrayPaths } from './files';
import { hostOf } from './hosts';

const DROPPING = CommandTable.of(DROPPING_GIT);
const RUNS_OR_WRITES = CommandTable.of(`
  git --exec|--exec-path|--upload-pack|--receive-pack|--ext-diff|--config-env|--template|--config|--git-dir|--work-tree|--unsafe-paths|--open-files-in-pager|--separate-git-dir
  git clone -u|-c
  git grep -O
  git rebase -x
  git bisect run
  git submodule foreach
  git difftool|mergetool`);
const UNCHECKED = CommandTable.of('git --no-verify\ngit commit -n');
const PLAIN_PUSH_OPTION = /^(?:-[uqvn]|--(?:set-upstream|quiet|verbose|porcelain|progress|dry-run))$/;
const NAME = /^\w[\w./+@-]{0,200}$/;

export function noteGit(whole: Command, reads: boolean, effects: Effects): void {
  const start = whole.operands[0]?.index ?? whole.args.length;
  const globals = whole.options.filter(({ index }) => index < start);
  const folders = globals.flatMap(
    ({ name, value }) => ((name === '-C' || name === '--work-tree') && value) || [],
  );
  const isQuiet = isHarmlessGitSetting(whole);
  const isHarmless = (setting: Arg) =>
    isQuiet(setting) || /^(?:core|sequence)\.editor=true$/.test(setting.value);
  if (
    !reads &&
    (RUNS_OR_WRITES.mightName(whole) ||
      globals.some(({ known }) => !known) ||
      !valuesOf(whole, '-c').every(isHarmless))
  )
    return effects.unknown();
  const command =
    start === 0 ? whole : commandOf(whole.name, whole.args.slice(start), whole.input, whole.source);
  effects.within(folders, () => noteSubcommand(command, reads, effects));
}

function noteSubcommand(command: Command, reads: boolean, effects: Effects): void {
  const [subcommand, ...rest] = command.operands;
  const name = subcommand?.value ?? '';
  if (subcommand?.dynamic) return effects.unknown();
  const asksRemote =
    name === 'ls-remote' || (name === 'remote' && rest[0]?.value === 'show' && rest.length > 1);
  if (asksRemote) noteFetch(name === 'remote' ? rest[1] : rest[0], effects);
  if (reads) {
    effects.touch('read', HERE, true);
    const paths = rest.filter(({ follows }) => !follows || follows === '--no-index' || name === 'diff');
    return noteStrayPaths([...paths, ...valuesOf(command, '--contents', '-f')], 'read', effects);
  }
  if (UNCHECKED.mightName(command)) effects.unknown('unchecked');
  if (name === 'push') return notePush(command, effects);
  if (name === 'fetch' || name === 'pull' || name === 'clone') {
    const [source, ...more] = rest.filter(
      ({ follows, value }) =>
        !/^(?:-b|--branch|--depth|--filter|-j)$/.test(follows ?? '') && !/^\d{1,9}$/.test(value),
    );
    noteFetch(source, effects);
    if (hasOption(command, '--multiple')) for (const other of more) noteFetch(other, effects);
    if (name === 'clone') return effects.touch('write', more[0] ?? HERE, true);
    const prunes = hasOption(command, '-p', '--prune');
    const replaces = ({ value }: Arg) =>
      (prunes || value.startsWith('+')) && /:(?!refs\/remotes)/.test(value);
    if (more.some(replaces) || hasOption(command, '-f', '--force', '-P', '--prune-tags'))
      effects.unknown('drops');
    if (name === 'fetch' && more.every(({ value }) => !value.includes(':'))) return;
  } else if (name === 'config' || name === 'remote') {
    return effects.add('write', { place: 'protected', target: "git's settings", grantable: 'never' });
  } else if (!LOCAL_GIT.has(name)) {
    // A read that failed the readers' test has an option that writes or runs, or one that the text does not show.
    const mayWrite =
      hasOption(command, '--output', '-o') ||
      command.args.some(({ opaque, unseen }) => opaque && unseen === 'data');
    if (mayWrite || !NAME.test(name) || /^(?:update-ref|symbolic-ref|prune|replace|send-\w{1,9})$/.test(name))
      return effects.unknown();
    noteStrayPaths(rest, 'read', effects);
    effects.touch('read', HERE, true);
    return effects.add('run', { target: `git ${name}` });
  }

  // `git checkout FILE` puts the file back as it was.
  const isFile = ({ value }: Arg) =>
    /\.[a-z]\w{0,9}$|(?:file|LICENSE)$|^(?:src|lib|tests?|docs|apps?|packages|scripts)$/i.test(value);
  const restores =
    name === 'checkout' && rest.some(isFile) && !hasOption(command, '-b', '--ours', '--theirs');
  if (restores || DROPPING.mightName(command)) return effects.unknown('drops');
  if (
    ['branch', 'stash', 'tag', 'checkout', 'switch', 'reset', 'restore'].includes(name) &&
    rest.some(({ opaque, unseen, follows }) => opaque && unseen && follows !== '-m' && follows !== '-b')
  )
    return effects.unknown();
  effects.here('git');
  if (name === 'worktree' || name === 'init' || name === 'mv') noteStrayPaths(rest, 'write', effects);
  if (name === 'worktree' || name === 'mv') effects.touchIfProtected('write', rest);
  if (name === 'rm' && !hasOption(command, '--cached')) effects.touchIfProtected('delete', rest);
  if (name === 'hash-object') noteStrayPaths(rest, 'read', effects);
  for (const file of valuesOf(command, '-F', '--file', ...(name === 'commit' ? ['-t'] : [])))
    effects.touch('read', file);
  if (['checkout', 'switch', 'branch', 'rebase', 'stash'].includes(name)) {
    const [created] = name === 'checkout' || name === 'switch' ? valuesOf(command, '-b', '-c') : [];
    const mayMove = name === 'stash' ? rest[0]?.value === 'branch' : name !== 'rebase' || rest.length > 1;
    // The new branch may already be there, and then `;` goes on with the old one.
    if (mayMove)
      [effects.branch, effects.upstream] = [
        created && !created.dynamic && effects.isSure && effects.isOnKnownBranch() ? created.value : null,
        null,
      ];
  }
}

function noteFetch(source: Arg | undefined, effects: Effects): void {
  const { value = 'origin', dynamic = false } = source ?? {};
  if (/^[./~]/.test(value) && source) return effects.touch('read', source, true);
  const target = value.includes(':')
    ? hostOf(literal(value.replace(/^([\w.@-]{1,200}):(?!\/\/)/, 'ssh://$1/')))
    : value;
  if (dynamic || !target || value.includes('::')) effects.unknown();
  else effects.add('fetch', { target });
}

function notePush(command: Command, effects: Effects): void {
  const [, remote, ...refs] = command.operands;
  const [branch, upstream] = effects.isOnKnownBranch() ? [effects.branch, effects.upstream] : [null, null];
  const [tracked = '', ...trackedBranch] = upstream?.split('/') ?? [];
  const target = remote?.value ?? tracked;
  const isPlain =
    command.options.every(({ name }) => PLAIN_PUSH_OPTION.test(name)) &&
    command.operands.every(({ dynamic, unseen }) => !dynamic && !unseen);

  const destinationOf = (ref: string) => {
    if (/^[:+]/.test(ref)) return '';
    const name = ref.slice(ref.lastIndexOf(':') + 1).replace(/^(?:refs\/)?heads\//, '');
    return /^(?:HEAD|@)$/i.test(name) ? (branch ?? '') : name;
  };
  // By git's settings, a bare push goes to the upstream or to the branch's own name.
  const bare = [target === tracked ? trackedBranch.join('/') : (branch ?? ''), ...(branch ? [branch] : [])];
  for (const name of refs.length > 0 ? refs.map(({ value }) => destinationOf(value)) : bare) {
    const isBranch =
      isPlain &&
      NAME.test(name) &&
      !/^(?:refs\/|tags?(?:\/|$))|(?:^|[/@-])v?\d{1,9}\.\d{1,9}(?:\.\d|$)|^v\d{1,9}$/.test(name);
    const mayGrant = isBranch && /^[\w.-]{1,100}$/.test(target) && !isMainBranch(name.toLowerCase());
    // Another clone's `origin` is another place.
    const grantable = mayGrant && effects.isAtHome() ? 'project' : 'never';
    effects.add('push', { target, detail: isBranch ? name : '', grantable });
  }
}
