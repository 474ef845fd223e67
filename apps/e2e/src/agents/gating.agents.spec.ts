import { marking, openOffice } from './desk.fixture';
import { PROGRAMS } from './programs.fixture';

let office;
beforeAll(async () => (office = await openOffice()));
afterAll(() => office?.close());

test.each(PROGRAMS)('without Holdpoint, $name runs the call', async (program) => {
  const desk = office.desk(program);
  const { output } = await desk.start([[program.shell(marking('ran'))]], program.unprompted).done;
  expect({ timesRun: desk.timesRun('ran'), output }).toMatchObject({ timesRun: 1 });
});
