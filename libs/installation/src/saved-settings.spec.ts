import { writeFileSync } from 'node:fs';
import { SEED, tempFolder } from '@holdpoint/testing';
import fc from 'fast-check';
import { savedSettings, settingsFile } from './saved-settings';

let folder;
beforeEach(() => void (folder = tempFolder()));
const read = (content, env = {}) => (
  writeFileSync(settingsFile(folder), content),
  savedSettings(folder, env)
);

const TEXT =
  '# Mine\r\n\r\nexport HOLDPOINT_PUBLIC_URL = "https://a.example/#x"\r\n  NATS_URL=nats://b # ours\r\n';

test.each(['utf8', 'utf16le'])('a file as Windows saves it in %s reads the same', (encoding) => {
  expect(read(Buffer.from(`\ufeff${TEXT}`, encoding))).toEqual({
    HOLDPOINT_PUBLIC_URL: 'https://a.example/#x',
    NATS_URL: 'nats://b',
  });
});

test('the environment wins, also where one of the two names a file', () => {
  expect(
    read('NATS_URL=a\nDATABASE_URL_FILE=b\nHOLDPOINT_X=c', {
      NATS_URL_FILE: 'x',
      DATABASE_URL: 'y',
      HOLDPOINT_X: 'z',
    }),
  ).toEqual({});
});

test.each([
  ['secret', /is no setting/],
  ['HOLDPOINT_X: secret', /is no setting/],
  ['NODE_OPTIONS=secret', /names no setting/],
  ['HOLDPOINT_PORT=1', /--port/],
  ['NATS_URL=secret', /again/],
  ['HOLDPOINT_X=sec#ret', /in quotes/],
  ['HOLDPOINT_X="secret', /in quotes/],
  ['HOLDPOINT_X=“secret”', /in quotes/],
])('%s is refused by its line, and not quoted', (row, why) => {
  expect(() => read(`NATS_URL=a\n${row}`)).toThrow(new RegExp(`^Line 2 (?!.*secret).*${why.source}`));
});

test('a value in single quotes comes back whole', () => {
  const values = fc.string({ minLength: 1 }).filter((value) => !value.includes("'"));
  fc.assert(
    fc.property(values, (value) => read(`HOLDPOINT_X='${value}'`).HOLDPOINT_X === value),
    { seed: SEED },
  );
});
