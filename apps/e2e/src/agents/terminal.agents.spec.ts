import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { Admin } from '../api.fixture';
import { Account } from '../chat/chat.fixture';
import { ownChecksSuite, search, write } from './claude-checks.fixture';
import { marking, openOffice, PATIENCE } from './desk.fixture';
import { claudeCode, opencode } from './programs.fixture';
import { Terminal } from './terminal.fixture';

const { shell } = claudeCode;
const QUESTION = {
  name: 'AskUserQuestion',
  input: {
    questions: [
      {
        question: 'Which cache?',
        header: 'Cache',
        multiSelect: false,
        options: ['Redis', 'Disk'].map((label) => ({ label, description: `In ${label}` })),
      },
    ],
  },
};

let office, admin, telegram;
beforeAll(async () => {
  telegram = await fakeTelegram();
  office = await openOffice(telegram.env);
  admin = new Admin(office.stack);
});
afterAll(async () => {
  await office?.close();
  await telegram?.stop();
});

const becomes = ({ id }, expected) =>
  eventually(async () => expect(await admin.getGate(id)).toMatchObject(expected), PATIENCE);

/** Claude Code at a terminal, whose owner has a phone. */
async function sitDown({ args = [], flags = [], cardAfterSeconds = 0 } = {}) {
  const desk = office.desk(claudeCode);
  const owner = await admin.newPerson();
  await desk.setUp(...flags);
  await admin.changeAgent(desk.agent, { owner: owner.name });
  const { terminal: part } = await admin.getPolicy(desk.agent);
  await admin.savePolicy(desk.agent, { terminal: { ...part, cardAfterSeconds } });
  const [phone, terminal] = await Promise.all([
    Account.linkedTo(telegram, owner),
    new Terminal(desk).open(args),
  ]);
  await terminal.shows(/shift\+tab|for shortcuts/);

  /** Up to the moment when the dialog and the card are both open, and the hook waits on them. */
  async function ask(steps, text, dialog = 'Do you want to') {
    const turn = await terminal.prompt(steps);
    const gate = await desk.pending(text);
    await terminal.shows(dialog);
    await eventually(
      async () => expect((await admin.getGate(gate.id)).runnerSeenAt).not.toBeNull(),
      PATIENCE,
    );
    if (cardAfterSeconds === 0) await phone.card(gate, "open at the agent's terminal too");
    return { gate, ...turn };
  }
  const run = (mark, more = '') => ask([[shell(marking(mark) + more)]], mark);
  return { desk, owner, phone, terminal, ask, run };
}

// First, because it waits for the next minute.
test.concurrent(
  'a stop closes the dialog, and holds against a scheduled prompt but not a typed one',
  async () => {
    const { desk, owner, terminal, run } = await sitDown();
    const { interactive } = await admin.getPolicy(desk.agent);
    const rules = [...interactive.rules, { tool: 'CronCreate', ruling: 'allow' }];
    await admin.savePolicy(desk.agent, { interactive: { ...interactive, rules } });
    desk.write('a.txt', 'The kettle is on.');
    const read = claudeCode.read(join(desk.project, 'a.txt'));

    const stopped = await run('stopped');
    const { id } = stopped.gate.task;
    await owner.stopTask(id);
    await terminal.shows('Interrupted');
    const job = desk.script([[read]]);
    const cron = { name: 'CronCreate', input: { cron: '* * * * *', prompt: job.prompt } };
    await (await terminal.prompt([[search('CronCreate')], [cron]])).ended();
    expect((await admin.getTask(id)).status).toBe('active');

    await owner.stopTask(id, { note: 'Not by the clock' });
    await terminal.shows('Not by the clock');
    expect(job.requests).not.toEqual([]);
    expect((await admin.getTask(id)).status).toBe('stopped');
    expect(desk.timesRun('stopped')).toBe(0);
    await terminal.close();
  },
);

test.concurrent('the terminal wins, or the phone does', async () => {
  const { desk, owner, phone, terminal, run } = await sitDown();

  const yes = await run('yes-here');
  await terminal.shows(`gate ${yes.gate.id.slice(0, 8)}`);
  await terminal.press('Enter');
  await phone.settled(yes.gate, /Answered at the terminal: yes, and it succeeded, says agent/);
  await becomes(yes.gate, { withdrawal: { reason: 'answered_at_terminal' }, decision: null, claim: null });
  await yes.ended();

  const no = await run('no-here');
  await terminal.press('Escape');
  await phone.settled(no.gate, /Answered at the terminal: no, says agent/);
  await terminal.shows('Interrupted');

  const approved = await run('yes-there');
  await owner.decideGate(approved.gate.id, { verdict: 'approve', note: 'then rest a while' });
  await approved.ended();
  await phone.settled(approved.gate, /Approved by .* succeeded/);
  expect(approved.heard()).toContain('then rest a while');

  const rejected = await run('no-there');
  await phone.press(rejected.gate, 'Reject');
  await rejected.ended();
  await becomes(rejected.gate, { status: 'rejected', terminal: { answer: null } });
  expect(rejected.heard()).toContain(`rejected by ${owner.name}`);

  expect(['yes-here', 'no-here', 'yes-there', 'no-there'].map((mark) => desk.timesRun(mark))).toEqual([
    1, 0, 1, 0,
  ]);
  await terminal.close();
});

test.concurrent(
  'with both at once, the command runs at most once, and the card and the log say which',
  async () => {
    const { desk, owner, phone, terminal, run } = await sitDown();
    const decide = ({ id }, verdict) =>
      owner.decideGate(id, { verdict }).catch(({ code }) => expect(code).toBe('already_settled'));

    // The hook is frozen, so that it learns of neither answer before the command has run.
    const late = await run('late');
    const hook = terminal.hook;
    process.kill(hook, 'SIGSTOP');
    await decide(late.gate, 'reject');
    await terminal.press('Enter');
    await late.ended();
    process.kill(hook, 'SIGCONT');
    await phone.settled(late.gate, /Too late to stop it: .* yes, and it succeeded, .*Rejected by/);
    expect(desk.timesRun('late')).toBe(1);

    for (const verdict of ['approve', 'reject']) {
      const mark = `both-${verdict}`;
      const { gate, ended } = await run(mark);
      await Promise.all([terminal.press('Enter'), decide(gate, verdict)]);
      await ended();
      const { claim, terminal: there } = await admin.getGate(gate.id);
      const outcomes = [claim, there.answer].filter((each) => each?.outcome?.result === 'succeeded');
      expect(desk.timesRun(mark)).toBe(outcomes.length);
      expect(outcomes.length).toBeLessThanOrEqual(1);
      if (verdict === 'approve') expect(outcomes).toHaveLength(1);
      await phone.settled(gate, outcomes.length > 0 ? 'succeeded' : 'Rejected by');
    }

    const file = join(desk.home, 'log.ndjson');
    await eventually(async () =>
      expect(await desk.holdpoint('audit', 'export', file)).toMatchObject({ status: 0 }),
    );
    const key = join(desk.home, 'key');
    desk.write(key, (await desk.holdpoint('audit', 'key')).output);
    expect(await desk.holdpoint('audit', 'verify', file, '--key', key)).toMatchObject({ status: 0 });
    await terminal.close();
  },
);

test.concurrent('someone at the desk is not pinged, and the terminal has no say on danger', async () => {
  const { desk, phone, terminal, run } = await sitDown({ cardAfterSeconds: 120 });

  const long = await run('long', '; until [ -e go ]; do sleep 0.2; done');
  await terminal.press('Enter');
  await becomes(long.gate, { terminal: { answer: { verdict: 'approve', outcome: null } } });
  desk.write('go', '');
  await becomes(long.gate, { terminal: { answer: { outcome: { result: 'succeeded' } } } });
  await long.ended();

  const library = join(desk.home, 'work', 'lib');
  mkdirSync(library);
  await terminal.enter(`/add-dir ${library}`);
  await terminal.shows('Yes, add it');
  await terminal.pressUntil('Down', '❯ Yes, add it');
  await terminal.pressUntil('Enter', 'as a working directory');
  await (await terminal.prompt([[shell('ls')], [write(join(library, 'a.txt'))]])).ended();
  expect(readdirSync(library)).toEqual(['a.txt']);

  desk.write('src/keep.txt', '');
  const turn = await terminal.prompt([[shell('rm -rf src')]]);
  const danger = await desk.pending('rm -rf src');
  await terminal.shows('answer on its card');
  await terminal.press('Enter');
  await phone.press(danger, 'Reject');
  await turn.ended();
  expect(existsSync(join(desk.project, 'src/keep.txt'))).toBe(true);
  expect(phone.cardsOf(long.gate)).toEqual([]);
  await terminal.close();
});

test.concurrent('a question and a plan can be answered in either place', async () => {
  const { desk, owner, phone, terminal, ask } = await sitDown({ args: ['--permission-mode', 'plan'] });

  const here = await ask([[QUESTION]], 'Which cache?', 'to navigate');
  await terminal.press('Enter');
  await phone.settled(here.gate, /Answered at the terminal[^]*Redis/);
  await here.ended();

  const there = await ask([[QUESTION]], 'Which cache?', 'to navigate');
  await phone.press(there.gate, 'Disk');
  await there.ended();
  expect(there.requests.at(-1).results.at(-1)).toContain('Disk');
  await becomes(there.gate, { status: 'approved', terminal: { answer: null } });

  const [planFile] = /\/[^\s"\\]*\/plans\/[\w-]+\.md/.exec(there.heard());
  const steps = [
    [write(planFile, '1. Cache it')],
    [search('ExitPlanMode')],
    [{ name: 'ExitPlanMode', input: {} }],
  ];
  const plan = await ask(steps, 'Cache it', 'Would you like to proceed');
  await owner.decideGate(plan.gate.id, { verdict: 'approve', mode: 'accept_edits' });
  await plan.ended();
  await terminal.shows('accept edits on');

  // Where the terminal may not answer, the mode is set all the same.
  await admin.savePolicy(desk.agent, { terminal: {} });
  await terminal.press('BTab');
  await terminal.shows('plan mode on');
  const again = await terminal.prompt(steps.slice(-1));
  await owner.decideGate((await desk.pending('Cache it')).id, { verdict: 'approve', mode: 'accept_edits' });
  await again.ended();
  await terminal.shows('accept edits on');
  await terminal.close();
});

test.concurrent(
  "the backstop leaves a call to Claude Code's own checks, and relays its prompts",
  async () => {
    const flags = ['--preset', 'backstop'];
    const { desk, phone, terminal, run } = await sitDown({ flags, args: ['--permission-mode', 'default'] });

    await (await terminal.prompt([[shell('ls')]])).ended();
    expect(await desk.gates()).toMatchObject([{ claim: { outcome: { result: 'succeeded' } } }]);

    const relayed = await run('relayed');
    expect(relayed.gate).toMatchObject({ ruling: { cause: 'own_check' }, grantOffer: null, deadline: null });
    await phone.press(relayed.gate, 'Approve');
    await phone.settled(relayed.gate, /Approved by .* succeeded/);
    await relayed.ended();

    const here = await run('at-desk');
    await terminal.press('Enter');
    await phone.settled(here.gate, /Answered at the terminal: yes, and it succeeded/);
    expect([desk.timesRun('relayed'), desk.timesRun('at-desk')]).toEqual([1, 1]);
    expect(await desk.holdpoint('doctor', 'claude-code')).toMatchObject({ status: 0 });
    await terminal.close();
  },
);

test.concurrent('the hooks that 0.1.0 installed open no dialog, and still gate', async () => {
  const desk = office.desk(claudeCode);
  await desk.setUp();
  const file = join(desk.home, '.claude', 'settings.json');
  const { PermissionRequest, ...hooks } = JSON.parse(readFileSync(file, 'utf8')).hooks;
  hooks.PreToolUse[0].hooks[0].statusMessage = 'Asking Holdpoint';
  desk.write(file, { hooks });
  expect((await desk.holdpoint('doctor', 'claude-code')).status).toBe(0);

  const terminal = await new Terminal(desk).open();
  await terminal.shows(/shift\+tab|for shortcuts/);
  const turn = await terminal.prompt([[shell(marking('old'))]]);
  const gate = await desk.pending('old');
  expect(gate.terminal.mayAnswer).toBe(false);
  await admin.decideGate(gate.id, { verdict: 'approve' });
  await turn.ended();
  expect(desk.timesRun('old')).toBe(1);
  await terminal.close();
});

test.concurrent(
  "opencode's own dialog and the gate are open at once, and the first answer wins",
  async () => {
    const desk = office.desk(opencode);
    const config = join(desk.home, '.config/opencode/opencode.json');
    desk.write(config, { ...JSON.parse(readFileSync(config, 'utf8')), permission: { bash: 'ask' } });
    await desk.setUp('--preset', 'backstop');
    const marks = ['yes-here', 'yes-there', 'no-here'];
    const { prompt } = desk.script(marks.map((mark) => [opencode.shell(marking(mark))]));
    const terminal = await new Terminal(desk).open(['--prompt', prompt]);

    async function race(mark, answer, expected) {
      const gate = await desk.pending(mark);
      await terminal.shows(new RegExp(`Permission required[^]*${mark}`));
      await answer(gate);
      await becomes(gate, expected);
    }
    const ran = { outcome: { result: 'succeeded' } };
    await race('yes-here', () => terminal.press('Enter'), { decision: null, terminal: { answer: ran } });
    await race('yes-there', ({ id }) => admin.decideGate(id, { verdict: 'approve' }), { claim: ran });
    await race('no-here', () => terminal.press('Escape'), { terminal: { answer: { verdict: 'reject' } } });
    expect(marks.map((mark) => desk.timesRun(mark))).toEqual([1, 1, 0]);
    await terminal.close();
  },
);

ownChecksSuite(() => office);
