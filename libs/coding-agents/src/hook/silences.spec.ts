import { silences } from './silences';

test.each([
  ['policy', 'write', 'project', true],
  ['policy', 'read', 'agent', true],
  ['policy', 'write', 'agent', false],
  ['grant', 'delete', 'agent', false],
  ['person', 'write', 'agent', true],
])(
  "approved by a %s, a %s in the place %s silences the agent's own checks: %s",
  (type, kind, place, expected) => {
    expect(silences({ decision: { by: { type } }, effects: [{ kind, place }] } as never, false)).toBe(
      expected,
    );
  },
);
