import { approve, ASKS, given, hold, open, reassign, reject } from './story.fixture';

const ROUTINE = { readOnly: false, findings: [], boundaries: [], effects: [{ grantable: 'task' }] };
const delegated = ({ terms, inspection, ...more } = {}) => ({
  ...open('a', { delegation: { fromAgent: 'lead' }, terms: { coordinator: 'lead', ...terms }, ...more }),
  inspection: { ...ROUTINE, ...inspection },
});
const coordinate = ({ name = 'lead', ...more } = {}) => ({
  type: 'coordinate',
  by: { type: 'agent', id: `id-${name}`, name },
  via: 'api',
  gateId: 'a',
  verdict: 'approve',
  masked: false,
  obstacle: null,
  ...more,
});

describe('a coordinator', () => {
  it('settles the gate once, and may say so again', () => {
    const decided = given(delegated()).when(coordinate());
    expect(decided.result).toEqual(['decided a', 'turn.ready']);
    expect(decided.gate('a')).toMatchObject({ status: 'approved', decision: { by: { type: 'agent' } } });
    expect(decided.when(coordinate()).result).toEqual([]);
    expect(decided.when(reject('a')).result).toEqual(['already_settled']);
  });

  it('is too late after a person, or the deadline', () => {
    expect(given(delegated(), reject('a')).when(coordinate()).result).toEqual(['already_settled']);
    expect(given(delegated(), approve('a')).when(coordinate()).gate('a').decision.by.name).toBe('ann');
    expect(given(delegated()).at(300).when(coordinate()).gate('a').status).toBe('expired');
  });

  it.each([
    ['no rule names it', { terms: { coordinator: undefined } }],
    ['another agent delegated it', { delegation: { fromAgent: 'other' } }],
    ['it has an impact', { impacts: ['legal'] }],
    ['it is a safety hold', hold('paused')],
    ['it shows danger', { inspection: { findings: [{ family: 'deletion' }] } }],
    ['an effect asks every time', { inspection: { effects: [{ grantable: 'never' }] } }],
    ['its effects are not known', { inspection: { effects: undefined } }],
    ['it is a question', { ask: ASKS.question }],
    ['it is for review', { outcome: 'review' }],
    ['a limit holds it', { ruling: { cause: 'limit' } }],
    ['the workspace has a say', { ruling: { workspace: { version: 1, rule: 1 } } }],
    ['it names approvers', { terms: { approvers: ['lead'] } }],
    ['it takes a quorum', { terms: { quorum: 2 } }],
    ['it bars the owner', { terms: { barOwner: true } }],
  ])('is refused, whatever the ruling says, where %s', (_, options) => {
    for (const verdict of ['approve', 'reject'])
      expect(given(delegated(options)).when(coordinate({ verdict })).result).toEqual(['forbidden']);
  });

  it('never decides its own gate', () => {
    const own = delegated({ delegation: { fromAgent: 'ci' }, terms: { coordinator: 'ci' } });
    expect(given(own).when(coordinate({ name: 'ci' })).result).toEqual(['forbidden']);
  });

  it('loses a gate that is reassigned, or due to be escalated though no timer has come', () => {
    expect(given(delegated(), reassign('a', ['bob'])).when(coordinate()).result).toEqual(['forbidden']);
    const escalating = given(delegated({ terms: { escalate: { afterSeconds: 60, to: ['bob'] } } }));
    expect(escalating.at(60).when(coordinate()).result).toEqual(['forbidden', 'escalated a']);
  });

  it.each([
    { grant: true },
    { grant: 'project' },
    { verdict: 'reject', suggest: { n: 1 } },
    { onBehalfOf: { id: 'ann', name: 'ann' } },
    { obstacle: 'policy now rules otherwise on it' },
  ])('is refused with %j', (more) => {
    expect(given(delegated()).when(coordinate(more)).result).toEqual(['forbidden']);
  });
});
