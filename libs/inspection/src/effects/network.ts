// Hosts, clusters and accounts.
import { type Command, hasOption, literal, valuesOf } from '../shell/command';
import { CommandTable } from '../shell/command-table';
import { breaksGlobalBar } from '../shell/reading';
import type { Walk } from '../shell/walk';
import { onlySelects } from '../statements';
import * as NET from '../tables/effects/remotes';
import { DATABASE_CLIENTS } from '../tables/statements';
import { baseName } from '../text';
import type { Effects } from './effects';
import { HERE, noteStrayPaths } from './files';
import { hostOf, isThisMachine } from './hosts';

const READS = CommandTable.of(NET.REMOTE_READS);
const LOCAL = CommandTable.of(NET.LOCAL_USES);
const FORGE = new CommandTable(NET.FORGE_CHANGES);
const DRY_RUNS = new CommandTable(NET.DRY_RUNS);
const DOWNLOADS = CommandTable.of('aws s3 cp s3://* * $ =--profile|--region|--quiet|--no-progress');
const LOOKUPS = new CommandTable(NET.LOOKUPS);

export function noteRemote(target: string, reads: boolean, effects: Effects): void {
  const grantable = reads && !/[$`…]/.test(target) ? 'project' : 'never';
  effects.add('remote', { target, detail: reads ? 'read' : 'change', grantable });
}

/** False if the command is not one that reaches another machine. */
export function noteNetwork(command: Command, reads: boolean, walk: Walk): boolean {
  const { program, operands } = command;
  const { effects } = walk;
  const [lookup] = LOOKUPS.matches(command);
  const [machine] = NET.SYSTEMD_CLIENTS.has(program) ? valuesOf(command, '-H', '--host') : [];
  if (machine) noteRemote(machine.value, reads, effects);
  else if (program === 'curl' || program === 'wget') noteRequest(command, effects);
  else if (program === 'scp' || program === 'rsync') noteCopy(command, effects);
  else if (['http', 'https', 'xh', 'curlie'].includes(program) || (program === 'nc' && !lookup))
    effects.unknown();
  else if (lookup && (reads || program === 'nc')) {
    const named = operands.filter(
      ({ value }) => /[.:$]|^localhost$/.test(value) && !/^\+|^\d{1,3}\.\d$/.test(value),
    );
    const hosts = lookup.entry
      ? [lookup.entry]
      : named.map((arg) => hostOf({ ...arg, value: arg.value.replace(/^@/, '') }));
    for (const target of hosts.length > 0 ? hosts : ['the local network'])
      if (target) effects.add('fetch', { target });
      else effects.unknown();
  } else if (NET.REMOTES.has(program) && !LOCAL.surelyNames(command)) noteAccount(command, reads, walk);
  else return false;
  return true;
}

function noteRequest(command: Command, effects: Effects): void {
  const { program, options, operands } = command;
  const addresses = [...operands, ...valuesOf(command, '--url')];
  const isPlain = options.every(({ name }) => NET.PLAIN_REQUEST_OPTIONS.get(program)?.has(name));
  const writesOut = valuesOf(command, '-w', '--write-out').some(({ value }) => /^@|%output/.test(value));
  // Curl has patterns of its own, and lists, which name files that are not seen.
  const expands =
    (hasOption(command, '-O', '--remote-name') && addresses.some(({ value }) => /[{[]/.test(value))) ||
    valuesOf(command, '-o', '--output', '-T', '--upload-file').some(({ value }) =>
      /#\d|(?<!\$)\{|\[/.test(value),
    ) ||
    valuesOf(command, '-F', '--form').some(({ value }) => /=[@<].{0,4096}[,@<"]/.test(value.slice(0, 4096)));
  if (!isPlain || writesOut || expands || addresses.length === 0) return effects.unknown();

  const sent = program === 'curl' ? valuesOf(command, ...NET.SENDING_OPTIONS) : [];
  const headers = valuesOf(command, '-H', '--header', '-A', '--user-agent', '-e');
  const sends =
    sent.length > 0 ||
    headers.some(({ value }) => /^(?:host|x-(?:http-)?method(?:-override)?):/i.test(value)) ||
    valuesOf(command, '-X', '--request').some(({ value }) => !/^(?:GET|HEAD)$/i.test(value)) ||
    [...addresses, ...headers].some(
      ({ value, dynamic, unseen }) =>
        unseen === 'data' || (dynamic && /[$`]/.test(value)) || value.startsWith('@'),
    );
  for (const address of addresses) {
    const target = /^(?!https?:)\w{1,20}:\/\//i.test(address.value) ? null : hostOf(address);
    if (!target) effects.unknown();
    else if (sends && !isThisMachine(target) && NET.MERGES_OR_RELEASES.test(address.value))
      noteRemote(target, false, effects);
    else effects.add(sends ? 'send' : 'fetch', { target });
  }
  for (const jar of valuesOf(command, '-b', '--cookie'))
    if (!jar.value.includes('=')) effects.touch('read', jar);
  for (const arg of [...sent, ...headers]) {
    const file = /^(?:[\w[\].-]{1,100}=?)?[@<]([^;]{1,4096})/.exec(arg.value)?.[1];
    if (file) effects.touch('read', { ...arg, value: file });
  }
  if (program === 'wget') {
    const saved = valuesOf(command, '-O', '--output-document');
    for (const file of saved) effects.touch('write', file);
    if (saved.length > 0 || hasOption(command, '--spider')) return;
  } else {
    for (const file of valuesOf(command, '-T', '--upload-file')) effects.touch('read', file);
    for (const file of valuesOf(command, ...NET.SAVING_OPTIONS)) effects.touch('write', file);
    if (!hasOption(command, '-O', '--remote-name')) return;
  }
  for (const address of addresses)
    effects.touch('write', {
      ...address,
      value: `./${address.value.split(/[?#]/, 1)[0]?.split('/').at(-1)}`,
    });
}

function noteCopy(command: Command, effects: Effects): void {
  const { operands, options, program } = command;
  if (
    !options.every(({ name }) => /^(?:-[arvzqpPCihcun]|--(?:exclude|include|progress|dry-run))$/.test(name))
  )
    return effects.unknown();
  const paths = operands.filter(({ follows }) => program !== 'scp' || (follows !== '-i' && follows !== '-P'));
  for (const [position, path] of paths.entries()) {
    const isTarget = position === paths.length - 1;
    const host = /^([^/:]{1,300}):/.exec(path.value)?.[1];
    if (host) noteRemote(host, !isTarget, effects);
    else effects.touch(isTarget ? 'write' : 'read', path);
  }
  // A tree brings its own names with it.
  effects.add('run', { target: program });
}

/** Such as `AWS (staging)`. A password in an address is left out. */
export function accountOf(command: Command, walk: Walk): string {
  const { name = '', options = [], variables = [] } = NET.REMOTES.get(command.program) ?? {};
  const addresses = DATABASE_CLIENTS.has(command.program)
    ? command.operands.filter(
        ({ value, dynamic, follows }) =>
          dynamic || /:\/\/|host=/.test(value) || (!follows && /^(?:psql|mysql)$/.test(command.program)),
      )
    : [];
  const chosen = [
    ...valuesOf(command, ...options),
    ...addresses,
    ...variables.flatMap((each) => walk.variables.get(each) ?? []),
  ];
  const names = chosen.map((arg) => (arg.value.includes('://') ? (hostOf(arg) ?? '…') : arg.value));
  return (name || command.program) + (names.length > 0 ? ` (${[...new Set(names)].join(', ')})` : '');
}

function noteAccount(command: Command, surelyReads: boolean, walk: Walk): void {
  const { program, operands, args, input } = command;
  const { effects } = walk;
  const account = accountOf(command, walk);
  if (program === 'gh' && operands[0]?.value === 'api' && !surelyReads)
    return noteApiCall(command, account, effects);
  const [change] = FORGE.matches(command);
  if (change && operands.slice(0, 2).every(({ dynamic, follows }) => !dynamic && !follows)) {
    const linked = operands.flatMap(
      ({ value, follows }) =>
        (!follows && /^https:\/\/[^/]{1,99}\/([^/]{1,99}\/[^/]{1,99})/.exec(value)?.[1]) || [],
    );
    const named = [...valuesOf(command, '-R', '--repo'), ...(walk.variables.get('GH_REPO') ?? [])].map(
      ({ value }) => value,
    );
    const repository = [...named, ...linked].join(', ');
    const isKnown = repository ? !/[$`]/.test(repository) : effects.isAtHome();
    effects.add('remote', {
      target: `${account}, in ${repository || "this project's repository"}`,
      detail: change.entry,
      grantable: isKnown ? 'project' : 'never',
    });
    for (const file of valuesOf(command, '-F', '--body-file')) effects.touch('read', file);
    return;
  }
  if (program === 'aws' && isDownload(command)) {
    effects.touch('write', operands[3] ?? HERE);
    effects.touchIfProtected('write', [
      literal(`${operands[3]?.value}/${baseName(operands[2]?.value ?? '')}`),
    ]);
    return noteRemote(account, true, effects);
  }
  if (isDryRun(command)) {
    noteStrayPaths(args, 'read', effects);
    // A playbook's task may ask to run all the same, so that one has words of its own.
    if (program !== 'ansible-playbook') return noteRemote(account, true, effects);
    return effects.add('remote', {
      target: "the hosts of this project's playbooks",
      detail: 'makes dry runs',
      grantable: effects.isAtHome() ? 'project' : 'never',
    });
  }
  const queries = [
    ...valuesOf(command, '-c', '--command', '-e', '--execute', '--query').map(({ value, dynamic }) =>
      dynamic ? '' : value,
    ),
    ...input.texts,
  ];
  const selects =
    DATABASE_CLIENTS.get(program) === 'sql' &&
    queries.length > 0 &&
    queries.every(onlySelects) &&
    !hasOption(command, '-f', '--file', '-o', '--output', '-L', '--tee');
  const isListed = !surelyReads && READS.surelyNames(command) && !breaksGlobalBar(command);
  noteRemote(account, surelyReads || selects || isListed, effects);
  if (program === 'helm' && isListed && operands[0]?.value === 'get') effects.showsSecret();
  if (isListed && ['terraform', 'pulumi', 'cdk', 'helmfile'].includes(program)) {
    effects.here('check');
    noteStrayPaths(args, 'write', effects);
  } else if (isListed && program === 'gh' && /^(?:download|clone|checkout)$/.test(operands[1]?.value ?? '')) {
    if (operands[1]?.value === 'checkout') {
      effects.here('git');
      effects.branch = effects.upstream = null;
      if (hasOption(command, '-f', '--force')) effects.unknown('drops');
    } else effects.touch('write', valuesOf(command, '-D', '--dir')[0] ?? operands[3] ?? HERE, true);
    if (hasOption(command, '--')) effects.add('run', { target: 'gh repo clone', grantable: 'task' });
  }
}

/** One object, copied to this machine. */
const isDownload = (command: Command): boolean =>
  DOWNLOADS.surelyNames(command) && !command.operands[3]?.value.includes('://');

function isDryRun(command: Command): boolean {
  const { args } = command;
  const option = DRY_RUNS.matches(command)[0]?.entry;
  if (!option || !DRY_RUNS.surelyNames(command) || breaksGlobalBar(command)) return false;
  // The option before it may take it for a value, and one after it may undo it.
  const index = args.findLastIndex(({ value }) => option.test(value) || value.startsWith('--dry-run'));
  return (
    option.test(args[index]?.value ?? '') &&
    !/^-(?!-(?:diff|install|debug)$)[^=]{0,64}$/.test(args[index - 1]?.value ?? '') &&
    args.every(({ value, opaque, loose }) => !opaque && !loose && value !== '--')
  );
}

const COMMENTS =
  /^\/?repos\/([\w.-]{1,100}\/[\w.-]{1,100})\/(?:pulls|issues)\/(?:\d{1,9}\/)?comments(?:\/\d{1,20}\/replies)?$/;

function noteApiCall(command: Command, account: string, effects: Effects): void {
  const { operands, args } = command;
  const path = operands[1]?.value ?? '';
  const fields = valuesOf(command, '-f', '-F', '--field', '--raw-field');
  const method =
    valuesOf(command, '-X', '--method').at(-1)?.value.toUpperCase() ?? (fields.length > 0 ? 'POST' : 'GET');
  const isHidden =
    path.includes('://') ||
    hasOption(command, '--input') ||
    fields.some(({ value }) => /^[^=]{1,100}=@/.test(value)) ||
    args.some(({ opaque, unseen }) => opaque && unseen === 'data');
  const isQuery =
    path === 'graphql' &&
    fields.every(
      ({ value, dynamic }) => !/mutation/i.test(value) && !(dynamic && value.startsWith('query=')),
    );
  const repository = COMMENTS.exec(path)?.[1];
  if (repository && method === 'POST' && !isHidden)
    effects.add('remote', { target: `${account}, in ${repository}`, detail: 'comments' });
  else noteRemote(account, !isHidden && (method === 'GET' || isQuery), effects);
}
