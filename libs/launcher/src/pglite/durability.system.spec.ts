import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, tempFolder } from '@holdpoint/testing';
import { Client } from 'pg';

// A power cut keeps only what was synced, so these tests read the system calls of the real program.
const LAUNCHER = `require(process.argv[1]).startPglite({ folder: process.argv[2] }).then((server) => {
  console.log(server.url);
  process.stdin.resume().on('end', server.stop);
})`;
const CALLS = 'trace=fsync,fdatasync,rename,renameat,renameat2,write,writev,pwrite64';
const COMMITS = 20;

const parent = tempFolder();
const folder = join(parent, 'new');
const data = join(folder, 'pglite/data');
let calls, filesAtFirst, table;

const syncedIn = (some) => some.flatMap((call) => /\bfsync\(\d+<([^>]+)>/.exec(call)?.[1] ?? []);

beforeAll(async () => {
  const trace = join(tempFolder(), 'trace');
  const program = [process.execPath, '-e', LAUNCHER, join(ROOT, 'dist/libs/launcher/src'), folder];
  const strace = spawn(
    'strace',
    ['-f', '--seccomp-bpf', '-y', '-s64', '-e', CALLS, '-o', trace, ...program],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const exited = once(strace, 'exit');
  try {
    const client = new Client(String((await once(strace.stdout, 'data'))[0]).trim());
    filesAtFirst = readdirSync(join(data, 'base'), { recursive: true }).filter((name) => /\d$/.test(name));
    await client.connect();
    await client.query('CREATE TABLE claims (n int)');
    for (let n = 0; n < COMMITS; n++) await client.query('INSERT INTO claims VALUES ($1)', [n]);
    table = (await client.query(`SELECT pg_relation_filepath('claims') AS path`)).rows[0].path;
    await client.query('CHECKPOINT');
    await client.end();
  } finally {
    strace.stdin.end();
    await exited;
  }
  calls = readFileSync(trace, 'utf8').split('\n');
});

test('each commit is written to the log and synced, once, before it is answered', () => {
  const steps = calls.map((call) => {
    if (/pwrite64\(\d+<[^>]+\/pg_wal\//.test(call)) return 'write ';
    if (/fsync\(\d+<[^>]+\/pg_wal\//.test(call)) return 'sync ';
    return /<(socket|UNIX).*(INSERT 0 1|CREATE TABLE)/.test(call) && !call.includes('claims')
      ? 'answer\n'
      : '';
  });
  const inserts = steps.join('').split('\n').slice(1, -1);
  expect(inserts).toEqual(Array(COMMITS).fill(expect.stringMatching(/^(write )+sync answer$/)));
});

test('a checkpoint syncs the tables, since it lets the log go', () => {
  expect(syncedIn(calls)).toEqual(
    expect.arrayContaining([join(data, table), join(data, 'global/pg_control')]),
  );
});

test('a new database is synced whole before it gets its name, and so are the folders that lead to it', () => {
  const named = calls.findIndex((call) => /\brename/.test(call) && call.includes(`"${data}"`));
  const before = new Set(syncedIn(calls.slice(0, named)));
  const wanted = ['', 'PG_VERSION', 'global/pg_control', ...filesAtFirst.map((name) => `base/${name}`)];
  expect(wanted.length).toBeGreaterThan(100);
  expect(wanted.filter((name) => !before.has(join(`${data}.new`, name)))).toEqual([]);
  expect([parent, folder].filter((each) => !before.has(each))).toEqual([]);
  expect(syncedIn(calls.slice(named))[0]).toBe(join(folder, 'pglite'));
});
