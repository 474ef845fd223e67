import { Keyring } from './seal';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const TARGET = { url: 'https://app.example.com/hunter2?é=😀', secret: 'whsec_hunter3' };
const sealed = new Keyring([OLD]).seal('one', TARGET);

it('opens under any list that has its key, and under no other', () => {
  expect(new Keyring([NEW, OLD]).open('one', sealed)).toEqual(TARGET);
  expect(new Keyring([NEW]).open('one', sealed)).toBeUndefined();
  expect(new Keyring([NEW]).open('one', new Keyring([NEW, OLD]).seal('one', TARGET))).toEqual(TARGET);
});

it('shows nothing of the target, and is never the same twice', () => {
  expect(Buffer.from(sealed.target, 'base64').toString('latin1')).not.toContain('hunter');
  expect(new Keyring([OLD]).seal('one', TARGET).target).not.toBe(sealed.target);
});

it("does not open in another endpoint's row, with any byte changed, or cut short", () => {
  const [keyring, bytes] = [new Keyring([OLD]), Buffer.from(sealed.target, 'base64')];
  expect(keyring.open('two', sealed)).toBeUndefined();
  for (const index of bytes.keys()) {
    const changed = Buffer.from(bytes.map((byte, at) => (at === index ? byte ^ 1 : byte)));
    for (const each of [changed, bytes.subarray(0, index)])
      expect(keyring.open('one', { ...sealed, target: each.toString('base64') })).toBeUndefined();
  }
});
