// Runs harmless commands under strace, and compares what they did with what inspection said that they would do.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { inspectCall } from './index';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'holdpoint-effects-')));
const [home, scratch, seed] = ['home', 'scratch', 'seed'].map((name) => join(base, name));
const root = join(home, 'shop');
const server = createServer((_, response) => response.end('ok'));

const WRITERS = [
  'echo x > TO/new',
  'echo x >> TO/a.txt',
  'ls 2> TO/new',
  'ls &> TO/new',
  'cat a.txt | tee TO/new',
  '{ ls; pwd; } > TO/new',
  'cat <<END > TO/new\nx\nEND',
  'touch TO/new',
  'mkdir -p TO/x/y',
  'cp a.txt TO/new',
  'cp -r src TO/copy',
  'cp b.txt TO',
  'mv b.txt TO/new',
  'mv TO/a.txt moved',
  'rm TO/a.txt',
  'ln -s a.txt TO/link',
  'sed -i s/a/b/ TO/a.txt',
  'sed -i.bak -e s/a/b/ TO/a.txt',
  'sort -o TO/new a.txt',
  'truncate -s 0 TO/a.txt',
  'chmod +x TO/a.txt',
  'cd TO && touch new',
  'cd TO; touch new',
  '(cd TO && touch new); touch other',
  'cd missing || touch TO/new',
  'F=TO/new; touch $F',
  'for f in one two; do touch TO/$f; done',
  'timeout 5 touch TO/new',
  'env touch TO/new',
  'nice cp a.txt TO/new',
  "bash -c 'touch TO/new'",
  'echo $(touch TO/new)',
  'touch TO/{one,two}',
  'if true; then touch TO/new; fi',
  'find TO -name b.log -delete',
  'git diff > TO/new',
  'curl -s -o TO/new URL',
  'curl -s URL > TO/new',
  'cd TO && curl -sO URL/new',
];
const FOLDERS = ['.', 'src', 'src/..', '../notes', '~/notes', '$HOME/notes', scratch];
const OTHERS = [
  'ls -la',
  'cat a.txt',
  'grep -r a .',
  'find . -name a.txt',
  'wc -l a.txt',
  'sort a.txt | uniq -c',
  'sed -n 1p a.txt',
  "awk '{print $1}' a.txt",
  'diff a.txt b.txt',
  'du -s .',
  'git status',
  'git log',
  'git add . && git commit -m x',
  'git stash',
  'git switch -c topic',
  'git mv a.txt c.txt',
  'curl -s URL',
  'curl -sI URL',
  'curl -s -d @a.txt URL',
  'curl -s -T a.txt URL/up',
  'git ls-remote URL/repo',
  'git fetch URL/repo',
];

beforeAll(async () => {
  for (const folder of ['home/shop/src', 'home/shop', 'home/notes', 'scratch']) {
    mkdirSync(join(seed, folder), { recursive: true });
    for (const name of ['a.txt', 'b.txt', 'b.log']) writeFileSync(join(seed, folder, name), 'a\n');
  }
  const start =
    'git init -q --template= && git config user.name a && git config user.email a@example.com && git add . && git commit -qm a && echo b >> a.txt';
  execFileSync('bash', ['-c', start], {
    cwd: join(seed, 'home/shop'),
    env: { PATH: process.env.PATH, HOME: seed },
  });
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
});

afterAll(() => {
  server.close();
  rmSync(base, { recursive: true });
});

/** The paths that the command changed, and the ports that it reached. */
async function observe(command) {
  for (const folder of [home, scratch]) rmSync(folder, { recursive: true, force: true });
  cpSync(seed, base, { recursive: true });
  const log = join(base, 'trace');
  const options = { cwd: root, env: { PATH: process.env.PATH, HOME: home }, timeout: 20_000 };
  const args = [
    '-f',
    '-y',
    '-qq',
    '-s4096',
    '-e',
    'trace=%file,fchdir,connect',
    '-o',
    log,
    'bash',
    '-c',
    command,
  ];
  await new Promise((done) => execFile('strace', args, options, done).stdin.end());

  const [paths, ports] = [[], []];
  let cwd = root;
  for (const line of readFileSync(log, 'utf8').split('\n')) {
    ports.push(...(/connect\(.*sin6?_port=htons\((\d+)\)/.exec(line)?.slice(1) ?? []));
    cwd = /AT_FDCWD<([^>]+)>/.exec(line)?.[1] ?? cwd;
    cwd = resolve(cwd, /chdir\((?:\d+<|")([^">]+).* = 0$/.exec(line)?.[1] ?? '.');
    const changes =
      /^\d+ +(?:(?:creat|mkdir|rename|unlink|rmdir|symlink|link|f?chmod|truncate)(?:at2?)?\(|open.*O_(?:WRONLY|RDWR))/;
    if (!changes.test(line) || / = -1 /.test(line)) continue;
    const named = [...line.matchAll(/(?:<([^>]+)>, )?"([^"]*)"/g)].map(([, folder = cwd, path]) =>
      resolve(folder, path),
    );
    paths.push(...(line.includes('symlink') ? named.slice(-1) : named));
  }
  return { paths: paths.filter((path) => !/^\/dev\/|\/\.git(?:\/|$)/.test(path)), ports };
}

function isNamed(path, { kind, place, target }) {
  if (kind !== 'write' && kind !== 'delete' && kind !== 'git') return false;
  const folder = { project: root, scratch, outside: target.replace(/^~/, home) }[place];
  // `mkdir -p` also makes the folders on the way to the one that is named.
  return !!folder && (`${path}/`.startsWith(`${folder}/`) || folder.startsWith(`${path}/`));
}

it('every file written and every host reached is among the named effects', async () => {
  const { port } = server.address();
  const commands = [
    ...WRITERS.flatMap((each) => FOLDERS.map((folder) => each.replaceAll('TO', folder))),
    ...OTHERS,
  ];
  const missed = [];
  const seen = { commands: 0, paths: 0, ports: 0 };
  for (const command of commands.map((each) => each.replace('URL', `http://127.0.0.1:${port}`))) {
    const { effects } = inspectCall(
      { kind: 'tool', name: 'Bash', args: { command }, context: { cwd: root, home } },
      [],
    );
    if (effects.some(({ kind }) => ['check', 'run', 'install', 'unknown'].includes(kind))) continue;
    const { paths, ports } = await observe(command);
    seen.commands++;
    seen.paths += paths.length;
    seen.ports += ports.length;
    for (const path of paths)
      if (!effects.some((effect) => isNamed(path, effect))) missed.push([command, path]);
    for (const each of ports)
      if (!effects.some(({ target }) => target === `localhost:${each}`)) missed.push([command, each]);
  }
  expect(missed).toEqual([]);
  // Otherwise a broken strace, or an inspection that knows nothing, would pass.
  expect(seen.commands).toBeGreaterThan(250);
  expect(seen.paths).toBeGreaterThan(250);
  expect(seen.ports).toBeGreaterThan(20);
});
