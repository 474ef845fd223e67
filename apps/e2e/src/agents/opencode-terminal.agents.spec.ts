import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@holdpoint/testing';
import { marking, openOffice, PATIENCE } from './desk.fixture';
import { opencode } from './programs.fixture';
import { Terminal } from './terminal.fixture';

let office;
beforeAll(async () => void (office = await openOffice()));
afterAll(() => office?.close());

test("opencode's own dialog and the gate are open at once, and the first answer wins", async () => {
  const [desk, { admin }] = [office.desk(opencode), office];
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
    await eventually(async () => expect(await admin.getGate(gate.id)).toMatchObject(expected), PATIENCE);
  }
  const ran = { outcome: { result: 'succeeded' } };
  await race('yes-here', () => terminal.press('Enter'), { decision: null, terminal: { answer: ran } });
  await race('yes-there', ({ id }) => admin.decideGate(id, { verdict: 'approve' }), { claim: ran });
  await race('no-here', () => terminal.press('Escape'), { terminal: { answer: { verdict: 'reject' } } });
  expect(marks.map((mark) => desk.timesRun(mark))).toEqual([1, 1, 0]);
  await terminal.close();
});
