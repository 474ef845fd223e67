import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, ServerProgram, tempFolder, testDatabase } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, codeOf, User } from '../api.fixture';
import { holdpoint, sql } from '../servers.fixture';
import { DIGEST_KEYS, HELD, linesOf, pathOf, read, versions } from './stored-log.fixture';

async function load(databaseUrl, version) {
  const { workspace, events, pruned, prunedStreams } = JSON.parse(read(version, 'rows'));
  const bodies = linesOf(read(version, 'export'));
  const insert = (table, rows) => {
    const columns = Object.keys(rows[0]).join();
    const statement = `INSERT INTO ${table} (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::${table}, $1)`;
    return sql({ databaseUrl }, statement, [JSON.stringify(rows)]);
  };
  await insert('gate.workspaces', [workspace]);
  await insert(
    'gate.events',
    events.map((row) => ({ ...row, workspace: workspace.name, body: bodies[row.position - 1] })),
  );
  if (pruned)
    await Promise.all([insert('gate.pruned', pruned), insert('gate.pruned_streams', prunedStreams)]);
}

describe.each(versions())('the log that version %s left, in a new database', (version) => {
  const count = linesOf(read(version, 'export')).length;
  let database, folder, server, admin;

  async function command(args, env = { DATABASE_URL: database.url }) {
    const result = await holdpoint(args, { HOLDPOINT_DATA: folder, ...env });
    expect(result).toMatchObject({ exitCode: 0 });
    return result.stdout;
  }

  beforeAll(async () => {
    [database, folder] = [await testDatabase(), tempFolder()];
    await command(['admin', 'migrate']);
    await load(database.url, version);
    await command(['admin', 'rebuild']);
    const { token } = JSON.parse(await command(['admin', 'token', '--json']));

    const port = await freePort();
    const env = { ...DIGEST_KEYS, DATABASE_URL: database.url };
    server = new ServerProgram(
      ['up', '--data', folder, '--port', String(port)],
      env,
      `http://127.0.0.1:${port}`,
    );
    await server.start();
    admin = new Admin({ url: server.url, adminToken: token });
  });
  afterAll(async () => {
    await server?.stop();
    await database?.drop();
  });

  it('gives the answers that it gave then, perhaps with more fields', async () => {
    const stored = JSON.parse(read(version, 'answers'));
    const answers = {};
    for (const path of Object.keys(stored)) answers[path] = (await admin.http('GET', path)).json;
    const tokens = answers['/v1/tokens'];
    tokens.items = tokens.items.filter(({ label }) => label !== 'Issued by the operator');
    // Their order is no part of what is stored.
    for (const { items } of [tokens, stored['/v1/tokens']]) items.sort((a, b) => a.id.localeCompare(b.id));

    expect(stored['/v1/gates'].items.length).toBeGreaterThan(10);
    expect(answers).toMatchObject(stored);
  });

  it('is searchable', async () => {
    const { items } = await admin.listGates({ q: 'terraform destroy' });
    expect(items).toMatchObject([{ ask: { args: { command: 'terraform destroy' } } }]);
  });

  it('knows a repeat of the call that was left open, and lets it be claimed once', async () => {
    const [held] = JSON.parse(read(version, 'answers'))['/v1/gates?status=pending'].items;
    const { token } = await admin.issueToken({ holder: { type: 'agent', name: 'ci' } });
    const agent = new User(server.url, token, 'ci');

    expect(await agent.openGate(HELD)).toMatchObject({ id: held.id, status: 'pending' });
    await admin.decideGate(held.id, APPROVE);
    expect(await codeOf(agent.claimGate(held.id, claimOf(HELD.ask)))).toBe('ok');
    expect(await codeOf(agent.claimGate(held.id, claimOf(HELD.ask)))).toBe('already_claimed');
  });

  it('verifies offline against the checkpoint that was signed then', async () => {
    const printed = await command(
      ['audit', 'verify', pathOf(version, 'export'), '--key', pathOf(version, 'key')],
      {},
    );
    expect(printed).toMatch(new RegExp(`Verified +${count} events`));
  });

  it('is exported byte for byte, and verifies with what has been added', async () => {
    const [key, file] = [join(folder, 'key'), join(folder, 'export')];
    await eventually(async () =>
      expect(Number((await admin.getCheckpoint()).split('\n')[1])).toBeGreaterThan(count),
    );
    writeFileSync(key, await admin.getVerifierKey());
    await command(['audit', 'export', file], { HOLDPOINT_URL: server.url, HOLDPOINT_TOKEN: admin.token });

    expect(linesOf(readFileSync(file, 'utf8')).slice(0, count)).toEqual(linesOf(read(version, 'export')));
    expect(await command(['audit', 'verify', file, '--key', key], {})).toContain('Verified');
  });
});
