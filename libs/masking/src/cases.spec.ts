// The cases are model-written and model-labelled. Each is a template, filled here with random values:
// none is a real credential.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { Masker } from './masker';
import { maskArguments, textsOf } from './structure';

const FILLINGS = 20;
const [UPPER, LOWER, DIGITS] = ['ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz', '0123456789'];
const ALPHABETS = {
  alnum: UPPER + LOWER + DIGITS,
  alpha: UPPER + LOWER,
  lower: LOWER,
  lowernum: LOWER + DIGITS,
  uppernum: UPPER + DIGITS,
  digits: DIGITS,
  hex: `${DIGITS}abcdef`,
  b64: `${UPPER}${LOWER}${DIGITS}+/`,
  b64url: `${UPPER}${LOWER}${DIGITS}-_`,
  upper32: `${UPPER}234567`,
  bech32: 'QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L',
};

const noise = fc.sample(fc.noBias(fc.nat(2 ** 20)), { seed: SEED, numRuns: 50_021 });
let drawn = 0;

function generate(kind, size) {
  const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  if (kind === 'lines') return Array.from({ length: size }, () => generate('b64', 64)).join('\n');
  if (kind === 'basic') return btoa(`${generate('lower', 6)}:${generate('alnum', size)}`);
  if (kind === 'jwt')
    return [
      encoded({ alg: 'HS256' }),
      encoded({ sub: generate('alnum', 16) }),
      generate('b64url', size),
    ].join('.');
  const alphabet = ALPHABETS[kind];
  return Array.from({ length: size }, () => alphabet[noise[drawn++ % noise.length] % alphabet.length]).join(
    '',
  );
}

/** A secret has leaked if all of it shows, or any eight of its generated characters in a row. */
function fill(template) {
  let json = JSON.stringify(template.args);
  const secrets = Object.entries(template.secrets).map(([name, pattern]) => {
    const telltales = [];
    const value = pattern.replace(/\{(\w+):(\d+)\}/g, (_, kind, size) => {
      const part = generate(kind, Number(size));
      for (let at = 0; at + 8 <= part.length; at++) telltales.push(part.slice(at, at + 8));
      return part;
    });
    json = json.replaceAll(`{{${name}}}`, () => JSON.stringify(value).slice(1, -1));
    return [value, ...telltales];
  });
  return { args: JSON.parse(json), secrets };
}

const flatten = (value) =>
  value && typeof value === 'object' ? Object.entries(value).flat().map(flatten).join('\n') : `${value}`;

function score(set) {
  const lines = readFileSync(join(__dirname, 'cases', `${set}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  const result = { secrets: 0, leaked: 0, lost: [] };
  for (const template of lines.map((line) => JSON.parse(line))) {
    for (let filling = 0; filling < FILLINGS; filling++) {
      const { args, secrets } = fill(template);
      const shown = flatten(maskArguments(new Masker([], textsOf(args)), args));
      result.secrets += secrets.length;
      result.leaked += secrets.filter((telltales) => telltales.some((text) => shown.includes(text))).length;
      result.lost.push(...template.keep.filter((text) => !shown.includes(text)));
    }
  }
  return result;
}

test.each([
  ['everyday', 0.998],
  ['unusual', 0.984],
  ['providers-and-programs', 0.97],
  ['scored', 0.99],
])('the %s set keeps all needed text, and has at least %d of its secrets masked', (set, share) => {
  const { secrets, leaked, lost } = score(set);
  expect(lost).toEqual([]);
  expect(1 - leaked / secrets).toBeGreaterThanOrEqual(share);
});
