import { testDatabase } from '@holdpoint/testing';
import { Site } from '../admin/site.fixture';
import { APPROVE, bash, request, User } from '../api.fixture';
import { sql } from '../servers.fixture';

const edit = "file.action == 'edit' && file.inWorkingFolder && !file.runsCode && task.mode != 'ask_edits'";
const OLD_RULES = [
  { when: "file.action == 'read'", ruling: 'allow' },
  { boundary: 'command', when: "risk.level == 'read_only'", ruling: 'allow' },
  { when: edit, ruling: 'allow' },
];
const policyOf = (rules) => ({ interactive: { default: 'manual', rules } });

test("an agent with 0.1.0's preset gets today's at the upgrade, once, and keeps its grants", async () => {
  const database = await testDatabase();
  const site = new Site({ DATABASE_URL: database.url });
  const restart = () => site.stop().then(() => site.start());
  const versionOf = ({ name }) => site.admin.getPolicy(name);
  try {
    await site.start();
    const old = await site.admin.newAgent(policyOf(OLD_RULES));
    const changed = await site.admin.newAgent(policyOf(OLD_RULES.slice(1)));
    const { id, task } = await old.openGate(request({ ask: bash('npm test') }));
    await site.admin.decideGate(id, { ...APPROVE, grant: true });

    await site.stop();
    await sql(
      { databaseUrl: database.url },
      `DROP TABLE gate.lasting_grants, gate.older_policies; DELETE FROM gate.migrations WHERE name LIKE 'AddLastingGrants%'`,
    );
    await site.start();

    const today = await versionOf(await site.admin.newAgent(undefined, { preset: 'coding' }));
    expect(await versionOf(old)).toMatchObject({
      version: 3,
      savedBy: { type: 'system' },
      interactive: today.interactive,
    });
    expect((await versionOf(changed)).version).toBe(2);
    expect((await new User(site.server.url, old.token, '').getTask(task.id)).grants).toHaveLength(1);

    await site.admin.restorePolicy(old.name, { version: 2 });
    await restart();
    expect((await versionOf(old)).version).toBe(4);
  } finally {
    await site.stop();
    await database.drop();
  }
});
