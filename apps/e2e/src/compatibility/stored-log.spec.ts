import { Envelope, EVENTS, isTombstone } from '@holdpoint/contracts';
import { linesOf, read, typesMissingFrom, versions } from './stored-log.fixture';

const lines = versions().flatMap((version) => linesOf(read(version, 'export')));

it('stores every event type. For a new one, cause it in record.fixture.ts and run `npm run generate:log`', () => {
  expect(typesMissingFrom(lines)).toEqual([]);
  expect(lines.map((line) => JSON.parse(line)).some(isTombstone)).toBe(true);
});

it("reads every stored event with today's schema, and drops none of its fields", () => {
  const events = lines.map((line) => JSON.parse(line)).filter((line) => !isTombstone(line));
  for (const event of events) {
    const { type, subject, time, data } = event;
    expect({ ...Envelope.parse(event), type, subject, time, data: EVENTS[type].parse(data) }).toMatchObject(
      event,
    );
  }
});
