import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SEED, tempFolder } from '@holdpoint/testing';
import fc from 'fast-check';
import { z } from 'zod';
import { DatabaseUrl, readSettings } from './settings';

const Settings = z.object({
  DATABASE_URL: DatabaseUrl,
  KEY: z.string(),
  PORT: z.coerce.number().int().default(80),
  MODE: z.enum(['fast', 'safe']).optional(),
});
const GOOD = { DATABASE_URL: 'postgres://db/holdpoint', KEY: 'k' };

test('one error names every variable at fault and what it must be', () => {
  expect(() => readSettings({ KEY: '', PORT: 'eighty', MODE: 'slow' }, Settings)).toThrow(
    [
      'The configuration is not valid:',
      '  DATABASE_URL is not set. It must be a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE.',
      '  KEY is not set. It is required.',
      '  PORT must be a number.',
      '  MODE must be one of fast, safe.',
      'Correct the environment and start again.',
    ].join('\n'),
  );
});

test('an error never repeats a value', () => {
  fc.assert(
    fc.property(fc.constantFrom('DATABASE_URL', 'PORT', 'MODE', 'MODE_FILE'), fc.string(), (name, text) => {
      expect(() => readSettings({ ...GOOD, [name]: `hunter2${text}` }, Settings)).toThrow(
        new RegExp(`^(?![^]*hunter2)[^]*${name}`),
      );
    }),
    { seed: SEED },
  );
});

test('an empty variable is unset', () => {
  expect(readSettings({ ...GOOD, PORT: '', MODE: '', KEY_FILE: '' }, Settings)).toEqual([
    { ...GOOD, PORT: 80 },
  ]);
});

test("a file stands in for a variable, and other programs' files are left alone", () => {
  const file = join(tempFolder(), 'mode');
  writeFileSync(file, '\uFEFFsafe\r\n');
  const env = { ...GOOD, MODE_FILE: file, SSL_CERT_FILE: `${file}.missing` };
  expect(
    readSettings(
      env,
      Settings.transform(({ MODE }) => MODE),
    ),
  ).toEqual(['safe']);
  expect(() => readSettings({ ...env, MODE: 'fast' }, Settings)).toThrow('MODE and MODE_FILE are both set');
});
