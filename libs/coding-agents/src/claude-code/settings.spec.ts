import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { hookCommand, isOurCommand } from '../setup/hook-command';
import { Settings } from '../setup/settings';
import { hooksFor } from './setup';

const HOOKS = hooksFor(
  hookCommand('claude-code', "/home/o'neil smith/.holdpoint/claude-code/claude-code.json"),
);
const read = (text) => new Settings(text, 'settings.json', 'claude-code');
const theirs = { type: 'command', command: 'lint --fix' };

const group = fc.record(
  { matcher: fc.string(), hooks: fc.array(fc.constant(theirs), { minLength: 1, maxLength: 2 }) },
  { requiredKeys: ['hooks'] },
);
const settingsValue = fc.record(
  {
    model: fc.jsonValue({ maxDepth: 2 }),
    hooks: fc.dictionary(
      fc.constantFrom('PreToolUse', 'Stop', 'Notification'),
      fc.array(group, { minLength: 1, maxLength: 2 }),
      {
        minKeys: 1,
      },
    ),
    env: fc.dictionary(fc.string(), fc.string(), { maxKeys: 2 }),
  },
  { requiredKeys: [] },
);
const settingsText = fc
  .tuple(
    settingsValue,
    fc.constantFrom(0, 2, 4, '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
  )
  .map(
    ([value, indent, lineEnd, bom]) =>
      bom + `${JSON.stringify(value, null, indent)}\n`.replaceAll('\n', lineEnd),
  );

test('merging keeps what was there, a second merge changes nothing, and an undo gives back every byte', () => {
  fc.assert(
    fc.property(settingsText, (text) => {
      const merged = read(text).with(HOOKS);
      const before = JSON.parse(text.trim());
      const ours = Object.entries(HOOKS).map(([event, hook]) => [
        event,
        [...(before.hooks?.[event] ?? []), { hooks: [hook] }],
      ]);
      expect(JSON.parse(merged.text.trim())).toEqual({
        ...before,
        hooks: { ...before.hooks, ...Object.fromEntries(ours) },
      });
      expect(/(?<!\r)\n/.test(merged.text)).toBe(!text.includes('\r\n'));
      expect(read(merged.text).with(HOOKS).text).toBe(merged.text);
      expect(merged.withoutOurs().text).toBe(text);
    }),
    { seed: SEED, numRuns: 60 },
  );
});

test('an undo keeps every comment, and the hooks that share a group with ours', () => {
  const comment = fc.constantFrom('', ' ', '/* a, b */', '// c,\n');
  const member = fc.tuple(comment, fc.constantFrom(theirs, HOOKS.Stop), comment);
  fc.assert(
    fc.property(
      fc.array(member, { minLength: 1, maxLength: 4 }),
      fc.boolean(),
      (members, hasTrailingComma) => {
        const remaining = members.map(([, hook]) => hook).filter((hook) => hook === theirs);
        fc.pre(remaining.length > 0);
        const list = members.map(([before, hook, after]) => before + JSON.stringify(hook) + after).join(',');
        const text = `{"hooks":{"Stop":[{"hooks":[${list}${hasTrailingComma ? ',' : ''}]}]}}`;
        const undone = read(text).withoutOurs().text;
        expect(parse(undone, [], { allowTrailingComma: true })).toEqual({
          hooks: { Stop: [{ hooks: remaining }] },
        });
        expect(undone.match(/a, b|c,\n/g)).toEqual(text.match(/a, b|c,\n/g));
      },
    ),
    { seed: SEED, numRuns: 200 },
  );
});

test('a hook of ours from elsewhere, or one narrowed to some tools, is replaced and not doubled', () => {
  const old = { matcher: 'Bash', hooks: [{ type: 'command', command: 'npx holdpoint hook claude-code' }] };
  const merged = read(JSON.stringify({ hooks: { PreToolUse: [old] } })).with(HOOKS);
  expect(JSON.parse(merged.text).hooks.PreToolUse).toEqual([{ hooks: [HOOKS.PreToolUse] }]);
  expect(read(merged.text.replace('"hooks": [', '"matcher": "Bash", $&')).has(HOOKS)).toBe(false);
  expect(isOurCommand('claude-code', 'not-holdpoint hook claude-code')).toBe(false);
});

test.each([
  ['{\n"model": }', /not valid JSON \(ValueExpected on line 2\)/],
  ['[]', /does not hold a JSON object/],
  ['{"hooks": []}', /"hooks" that is not an object/],
  ['{"hooks": {"Stop": {}}}', /"hooks.Stop" that is not a list/],
  ['{"hooks": {}, "hooks": {}}', /repeats "hooks"/],
])('%j is refused', (text, why) => {
  expect(() => read(text).with(HOOKS)).toThrow(why);
});
