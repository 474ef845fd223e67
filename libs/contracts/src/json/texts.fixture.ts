// JSON values, and the many texts that spell each one.
import fc from 'fast-check';

const character = fc.oneof(
  fc.constantFrom(...'ab1e"\\/:,[]{} \0\b\f\n\r\t\x7f\u2028\ufeffé', '\ud83d', '\ude00'),
  fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code)),
);
const string = fc.string({ unit: character, maxLength: 5 });
const key = fc.oneof(string, fc.constantFrom('__proto__', 'constructor', 'toJSON', 'text', '1', '10', '2'));

/** `digits` times ten to the `power`, with no zero at the end of `digits`, so each number has one form. */
function number(digits, power) {
  while (digits !== 0n && digits % 10n === 0n) [digits, power] = [digits / 10n, power + 1];
  return { digits, power: digits === 0n ? 0 : power };
}
const numbers = fc
  .tuple(
    fc.oneof(...[9n, 10n ** 15n, 10n ** 17n, 10n ** 30n].map((max) => fc.bigInt({ min: -max, max }))),
    fc.oneof(fc.integer({ min: -20, max: 5 }), fc.integer({ min: -400, max: 400 })),
  )
  .map(([digits, power]) => number(digits, power));

/** An object is `{ members }`, sorted by key, so two values are the same JSON exactly when they are deeply equal. */
export const values = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, false),
    numbers,
    string,
    tie('array'),
    tie('object'),
  ),
  array: fc.array(tie('value'), { maxLength: 4 }),
  object: fc
    .uniqueArray(fc.tuple(key, tie('value')), { maxLength: 4, selector: ([name]) => name })
    .map((members) => ({ members: members.toSorted(([a], [b]) => (a < b ? -1 : 1)) })),
})).value;

/** A source of choices for `spell`. */
export const styles = fc.array(fc.nat(999), { minLength: 7, maxLength: 31 });

export function spell(value, style) {
  let at = 0;
  const pick = (...choices) => choices[style[at++ % style.length] % choices.length];
  const padded = (text) => `${pick('', '', ' ', '\r\n\t')}${text}${pick('', '', ' ', '\n')}`;

  function spellUnit(unit) {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
    // eslint-disable-next-line no-control-regex
    const plain = /["\\\0-\x1f]/.test(unit) ? JSON.stringify(unit).slice(1, -1) : unit;
    return pick(plain, unit === '/' ? '\\/' : plain, `\\u${hex}`, `\\u${hex.toUpperCase()}`);
  }

  function spellNumber({ digits, power }) {
    const sign = digits < 0n ? '-' : digits === 0n ? pick('', '-') : '';
    const zeros = pick(0, 0, 1, 18);
    const decimals = pick(0, 1, 3, Math.max(zeros - power, 0));
    const all = `${digits < 0n ? -digits : digits}${'0'.repeat(zeros)}`.padStart(decimals + 1, '0');
    const whole = BigInt(all.slice(0, all.length - decimals));
    const exponent = power - zeros + decimals;
    const suffix = `${pick('e', 'E')}${exponent < 0 ? '-' : pick('', '+')}${pick('', '00')}${Math.abs(exponent)}`;
    return `${sign}${whole}${decimals ? `.${all.slice(-decimals)}` : ''}${exponent ? suffix : pick('', '', suffix)}`;
  }

  function bare(value) {
    if (typeof value === 'string') return `"${value.split('').map(spellUnit).join('')}"`;
    if (typeof value !== 'object' || value === null) return String(value);
    if (Array.isArray(value)) return `[${padded(value.map(any).join(','))}]`;
    if (!value.members) return spellNumber(value);
    const members = pick(value.members, value.members.toReversed());
    return `{${padded(members.map(([name, member]) => `${any(name)}:${any(member)}`).join(','))}}`;
  }

  const any = (value) => padded(bare(value));
  return any(value);
}

export const texts = fc.tuple(values, styles).map(([value, style]) => spell(value, style));

const edit = fc.record({
  at: fc.nat(),
  removed: fc.nat(2),
  added: fc.constantFrom(
    '',
    ...'"\\,:[]{}-+.0e9u \n\0\v\u00a0\ufeff\'/',
    'null',
    'NaN',
    '"a":1,',
    '"a":1,"a":2,',
  ),
});

/** Texts with a slip or two. Most are no longer JSON. */
export const mutatedTexts = fc
  .tuple(texts, fc.array(edit, { minLength: 1, maxLength: 2 }))
  .map(([text, edits]) =>
    edits.reduce((before, { at, removed, added }) => {
      const start = at % (before.length + 1);
      return before.slice(0, start) + added + before.slice(start + removed);
    }, text),
  );
