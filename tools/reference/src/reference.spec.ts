import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { EVENTS } from '@holdpoint/contracts';
import Ajv from 'ajv';
import { z } from 'zod';
import { settingsPage } from './settings';
import { variablesOf } from './variables';

const ROOT = join(__dirname, '../../..');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');

it('breaks nothing public, and has the settings page, the AsyncAPI document, the surface and the deployments up to date', async () => {
  const check = promisify(execFile)(process.execPath, [
    join(ROOT, 'dist/tools/reference/src/main.js'),
    '--check',
  ]);
  await expect(check).resolves.toMatchObject({ stdout: '' });
});

describe('the settings page', () => {
  const pageOf = (schema) => settingsPage([{ title: 'Some', variables: variablesOf(schema) }]);

  it('finds a description and a default under any wrapping', () => {
    const one = z.object({ A: z.string().describe('First.').transform(Number).prefault('5') });
    const other = z.object({
      B: z.string().describe('Second.'),
      C: z.string().optional().describe('Third.'),
    });
    expect(pageOf(z.intersection(one, other.transform(Object.values)))).toContain(
      '| `A` | `5` | First. |\n| `B` | required | Second. |\n| `C` |  | Third. |',
    );
  });

  it('refuses a variable with no description', () => {
    expect(() => pageOf(z.object({ HOLDPOINT_NEW: z.string() }))).toThrow(/describe.*HOLDPOINT_NEW/);
  });

  it('has each of our variables that the product names, and no other', () => {
    const isProduct = (file) =>
      /^(apps|libs)\/.*\.js$/.test(file) && !/\/(e2e|bench|faults|testing)\//.test(file);
    const code = readdirSync(join(ROOT, 'dist'), { recursive: true })
      .filter(isProduct)
      .map((file) => read(`dist/${file}`).replace(/\/\*\*.*?\*\//gs, ''))
      .join('\n');
    // The names of the channel settings are put together from the platform's.
    const namesIn = (text) =>
      new Set(text.match(/\bHOLDPOINT_[A-Z_]*[A-Z]\b/g).filter((name) => !/_CHANNELS$/.test(name)));
    const constants = [...code.matchAll(/\bconst (HOLDPOINT_\w+) =/g)].map(([, name]) => name);
    const page = namesIn(read('docs/operate/settings.md'));
    const named = [...namesIn(code)].filter(
      (name) => !constants.includes(name) && !page.has(/^(.*)_FILE$/.exec(name)?.[1]),
    );

    expect(named.sort()).toEqual([...page].sort());
  });
});

describe('the AsyncAPI document', () => {
  const document = JSON.parse(read('docs/asyncapi.json'));

  it('is valid AsyncAPI 3', () => {
    const { definitions, ...specification } = JSON.parse(
      read('node_modules/@asyncapi/specs/schemas/3.0.0.json'),
    );
    // Ajv has JSON Schema's own schema already.
    const { 'http://json-schema.org/draft-07/schema': _, ...own } = definitions;
    const validate = new Ajv({ strict: false, validateFormats: false }).compile({
      ...specification,
      definitions: own,
    });

    expect(validate(document) ? [] : validate.errors).toEqual([]);
    expect(validate({ ...document, operations: { open: { action: 'publish' } } })).toBe(false);
  });

  it('has no reference that leads nowhere', () => {
    const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]*)"/g)].map(([, to]) => to);
    const resolve = (to) => to.split('/').reduce((value, key) => value?.[key], { '#': document });

    expect(references).toContain('#/components/schemas/Gate');
    expect(references.filter((to) => !resolve(to) || resolve(to).$ref === to)).toEqual([]);
  });

  it('has a channel for every event type', () => {
    expect(Object.keys(document.channels)).toEqual(expect.arrayContaining(Object.keys(EVENTS)));
  });
});
