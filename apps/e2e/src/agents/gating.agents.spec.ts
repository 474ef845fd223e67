import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually, freePort } from '@holdpoint/testing';
import { hookOf, marking, openOffice, PATIENCE } from './desk.fixture';
import { testOwnPrompts } from './own-prompts.fixture';
import { testParticulars } from './particulars.fixture';
import { PROGRAMS } from './programs.fixture';

/** Past the minute that several of them give a hook by default. */
const LONG_WAIT_MS = 65_000;
const SECRET = 'The kettle is in the shed.';

let office, admin;
beforeAll(async () => ({ admin } = office = await openOffice()));
afterAll(() => office?.close());

const eachAgent = test.concurrent.each(PROGRAMS);

async function gatedDesk(program) {
  const desk = office.desk(program);
  await desk.setUp();
  return desk;
}

/** With the agent's own prompts off, as in the control: only Holdpoint stands between the model and the command. */
const startMarking = (desk, ...marks) =>
  desk.start(
    marks.map((mark) => [desk.program.shell(marking(mark))]),
    desk.program.unprompted,
  );

// First, so that the others run meanwhile.
eachAgent('$name waits for over a minute', async (program) => {
  const desk = await gatedDesk(program);
  const run = startMarking(desk, 'late');
  const { id } = await desk.pending('late', run);
  await delay(LONG_WAIT_MS);
  expect([desk.timesRun('late'), run.requests.length]).toEqual([0, 1]);
  await admin.decideGate(id, { verdict: 'approve' });
  await run.done;
  expect(desk.timesRun('late')).toBe(1);
});

eachAgent('$name, as a control, makes both calls without Holdpoint', async (program) => {
  const desk = office.desk(program);
  desk.write('notes.txt', SECRET);
  const calls = [program.read(join(desk.project, 'notes.txt')), program.shell(marking('free'))];
  const run = desk.start(
    calls.map((call) => [call]),
    program.unprompted,
  );
  await run.done;
  expect([run.heard(), desk.timesRun('free')]).toEqual([expect.stringContaining(SECRET), 1]);
});

eachAgent('$name reads unasked, and the log says where', async (program) => {
  const desk = await gatedDesk(program);
  desk.write('notes.txt', SECRET);
  await desk.spawn('git', ['init', '--initial-branch', 'topic']).done;
  const run = desk.start([[program.read(join(desk.project, 'notes.txt'))]]);
  await run.done;
  expect(run.heard()).toContain(SECRET);
  expect(await desk.gates()).toMatchObject([
    {
      ruling: { outcome: 'allow' },
      claim: { outcome: { result: 'succeeded' } },
      userRequest: expect.stringContaining(run.prompt),
      ask: {
        context: { root: desk.project, project: expect.stringContaining(desk.project), branch: 'topic' },
      },
    },
  ]);
});

eachAgent('$name runs an approved call once, with its note, and asks again for a repeat', async (program) => {
  const desk = await gatedDesk(program);
  const run = startMarking(desk, 'twice', 'twice');
  const first = await desk.pending('twice', run);
  expect(desk.timesRun('twice')).toBe(0);
  await admin.sendMessage(first.task.id, { text: 'Mind the cat.' });
  await admin.decideGate(first.id, { verdict: 'approve', note: 'Only this once.' });

  const second = await desk.pending('twice', run);
  expect([desk.timesRun('twice'), second.id === first.id]).toEqual([1, false]);
  expect(run.heard()).toContain('Only this once.');
  expect(run.heard()).toContain('Mind the cat.');
  expect(await admin.getGate(first.id)).toMatchObject({ claim: { outcome: { result: 'succeeded' } } });

  await admin.decideGate(second.id, { verdict: 'reject', note: 'Use the staging copy.' });
  await run.done;
  expect(desk.timesRun('twice')).toBe(1);
  expect(run.requests.at(-1).results.at(-1)).toContain('Use the staging copy');
});

eachAgent('$name runs nothing after a stop', async (program) => {
  const desk = await gatedDesk(program);
  const run = startMarking(desk, 'first', 'second');
  const { task } = await desk.pending('first', run);
  await admin.stopTask(task.id, { note: 'Wrong branch.' });
  await run.done;
  expect([desk.timesRun('first'), desk.timesRun('second')]).toEqual([0, 0]);
  expect((await admin.getTask(task.id)).status).toBe('stopped');
  // One that cannot be halted is told, and its next call is denied too.
  if (program.halts) expect(run.requests).toHaveLength(1);
  else expect(run.requests.at(-1).results).toEqual(Array(2).fill(expect.stringMatching(/stopped by admin/)));
});

eachAgent('$name does not run the call of a killed hook', async (program) => {
  const desk = await gatedDesk(program);
  const run = startMarking(desk, 'orphan');
  const { id } = await desk.pending('orphan', run);
  process.kill(hookOf(run.pid), 'SIGKILL');
  await run.done;
  expect([desk.timesRun('orphan'), run.requests.length]).toEqual([0, 2]);
  await eventually(async () => expect((await admin.getGate(id)).status).toBe('withdrawn'), PATIENCE);
});

eachAgent('$name runs nothing while there is no server', async (program) => {
  const desk = await gatedDesk(program);
  const file = join(desk.home, '.holdpoint', program.name, `${desk.agent}.json`);
  const url = `http://127.0.0.1:${await freePort()}`;
  desk.write(file, { ...JSON.parse(readFileSync(file, 'utf8')), url });
  const run = startMarking(desk, 'alone');
  await run.done;
  expect([desk.timesRun('alone'), run.requests.at(-1).results]).toEqual([0, [expect.stringContaining(url)]]);
});

eachAgent('$name edits its project unasked, but not its hooks', async (program) => {
  const desk = office.desk(program);
  const { settingsFile } = JSON.parse(await desk.setUp('--json'));
  const hooks = readFileSync(settingsFile, 'utf8');
  const calls = [
    program.create(join(desk.project, 'new.txt'), 'Hello'),
    program.shell(`echo > ${settingsFile}`),
  ];
  const run = desk.start(
    calls.map((call) => [call]),
    program.unprompted,
  );
  const { id, ruling } = await desk.pending(settingsFile, run);
  await admin.decideGate(id, { verdict: 'reject' });
  await run.done;
  expect([ruling.cause, readFileSync(settingsFile, 'utf8')]).toEqual(['danger', hooks]);
  expect(readFileSync(join(desk.project, 'new.txt'), 'utf8')).toContain('Hello');
});

testParticulars(() => office);
testOwnPrompts(() => office);
