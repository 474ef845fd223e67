import { History } from './history';
import { offersServeOnce } from './offer-rule';

function gate(id, decision, open = {}) {
  const history = new History(id);
  history.operations.push({ kind: 'open', result: 'succeeded', ...open });
  if (decision)
    history.events.push({
      type: 'holdpoint.gate.decided.v1',
      data: { decision: { by: { name: 'ana' }, ...decision } },
    });
  return history;
}
const offer = gate('a', { verdict: 'reject', suggest: { jobs: 1 } });
const served = (id, decision?, open?) =>
  gate(id, { verdict: 'approve', ...decision }, { revises: 'a', ...open });

it.each([
  ['served 2 times', [offer, served('b'), served('c')]],
  ['served 2 times', [offer, served('b'), served('c', { offer: 'a' }, { revises: undefined })]],
  ['served 2 times', [offer, served('b'), gate('lost', null, { revises: 'a', saw: { status: 'approved' } })]],
  ['never had', [gate('a', { verdict: 'reject' }), served('b')]],
  ['by the offer of ana', [offer, served('b', { by: { name: 'ben' } })]],
  ['nobody offered', [offer, served('b', {}, { isChangedCall: true })]],
])('the rule "offer" reports what %s', (words, gates) => {
  expect([...offersServeOnce(gates)]).toContainEqual(expect.stringContaining(words));
});

it('the rule "offer" allows one use among many tries', () => {
  const refused = gate('c', null, { revises: 'a', isChangedCall: true });
  expect([...offersServeOnce([offer, served('b'), refused])]).toEqual([]);
});
