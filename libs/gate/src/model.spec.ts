// node:assert, because a run makes some hundred thousand checks and `expect` is slow.
import assert from 'node:assert/strict';
import { EVENTS, Gate, GateStatus, isGateEvent, Task, WithdrawalReason } from '@holdpoint/contracts';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { decide, gateView, isOpen, needsOpenGates, taskView } from './index';
import { Model } from './model.fixture';
import { commandOf, runs } from './runs.fixture';
import { after, fold, nameOf } from './story.fixture';

const RUNS = { seed: SEED, numRuns: 400 };
const [STRICT_GATE, STRICT_TASK] = [Gate.strict(), Task.strict()];

function frozen(value) {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  Object.values(value).forEach(frozen);
  return Object.freeze(value);
}

const everyGate = (state) => state.gates.values();

function fewestGates({ task, gates }, command, now) {
  const named = gates.has(command.gateId) ? [gates.get(command.gateId)] : [];
  const scope = { task, gates: new Map(named.map((gate) => [gate.id, gate])) };
  return needsOpenGates(scope, command, now) ? [...named, ...[...gates.values()].filter(isOpen)] : named;
}

/** Decides on frozen inputs, so that changing one throws. */
function advance(state, command, now, load) {
  const loaded = [...load(state, command, now)].map((gate) => [gate.id, frozen(gate)]);
  const gates = new Map(loaded);
  const { facts, scope, refusal } = decide({ task: frozen(state.task), gates }, frozen(command), now);
  assert.deepEqual([...gates], [...new Map(loaded)], 'the scope is untouched');
  return {
    facts,
    refusal,
    scope,
    state: { task: scope.task, gates: new Map([...state.gates, ...scope.gates]) },
  };
}

/** Plays a run on the aggregate and on the model, which must refuse the same commands. */
function play({ task, steps }, load, afterStep) {
  const [model, log] = [new Model(), []];
  let [state, seconds] = [fold([]), 0];
  for (const step of steps) {
    seconds += step.waitSeconds;
    const command = commandOf(step, [...state.gates.values()], task);
    const next = advance(state, command, after(seconds), load);
    assert.equal(next.refusal?.code, model.run(command, seconds), `the answer to ${command.type}`);
    state = next.state;
    log.push(...next.facts);
    checkState(state);
    afterStep({ ...next, command, model, now: after(seconds) });
  }
  // Whatever the timers have not yet prompted.
  const last = advance(state, { type: 'tick' }, after(seconds), everyGate);
  model.run({ type: 'tick' }, seconds);
  log.push(...last.facts);
  checkAgainst(model, last.state);
  checkLog(log, model);
  const text = ({ task, gates }) => JSON.stringify([task, ...gates]);
  assert.equal(text(fold(JSON.parse(JSON.stringify(log)))), text(last.state), 'the log rebuilds the state');
}

function checkState({ task, gates }) {
  const all = [...gates.values()];
  if (task.status !== 'active') assert(!all.some(isOpen) && task.grants.length === 0, 'nothing is left open');
  const blocking = all.filter(
    ({ status, safetyHold }) => status === 'pending' && safetyHold?.enforcement !== 'soft',
  );
  const inTurn = task.turn?.gates.filter(({ status }) => status === 'pending') ?? [];
  assert.deepEqual(
    blocking.map(({ id }) => id),
    inTurn.map(({ id }) => id),
    'one turn holds all that blocks',
  );
  assert.equal(task.turn?.status === 'waiting', blocking.length > 0, 'a turn waits while a gate does');
}

function checkAgainst(model, { task, gates }) {
  const statuses = (all) => [...all.values()].map(({ id, status }) => `${id} ${status}`);
  assert.deepEqual(statuses(gates), statuses(model.gates));
  assert.equal(task?.status ?? null, model.status);
}

// One verdict, one claim and one outcome, each only after what it needs.
const LIFE =
  /^requested( reviewed| voted| reminded| escalated| reassigned)*( expired| withdrawn| reject| approve( withdrawn| claimed( completed)?)?)?$/;

function checkLog(log, model) {
  for (const id of model.gates.keys()) {
    const facts = log.filter((fact) => fact.subject === id);
    assert.match(
      facts.map((fact) => fact.data.decision?.verdict ?? nameOf(fact).split(' ')[0]).join(' '),
      LIFE,
    );
    const { deadline } = facts[0].data;
    const approval = facts.find(({ data }) => data.decision?.verdict === 'approve');
    if (approval && deadline) assert(approval.time < deadline, 'no approval at or after the deadline');
  }
  const ready = log.filter((fact) => nameOf(fact) === 'turn.ready');
  assert.deepEqual(
    ready.map(({ data }) => data.gates.map(({ id }) => id)),
    model.readyTurns,
    'one event a turn',
  );
}

function checkStep({ state, scope, facts, refusal, command, now }) {
  for (const fact of facts) {
    EVENTS[fact.type].parse(fact.data);
    if (!isGateEvent(fact)) continue;
    const gate = state.gates.get(fact.subject);
    STRICT_GATE.parse(gateView(gate));
    assert.deepEqual([fact.data.status, fact.data.awaiting], [gate.status, gate.awaiting]);
  }
  if (facts.length > 0) STRICT_TASK.parse(taskView(state.task));
  if (command.type === 'claim' && !refusal) {
    assert.deepEqual(
      state.gates.get(command.gateId).internal.digest,
      command.askDigests[0],
      'only the reviewed ask',
    );
  }
  // Each message and each reassignment is news.
  if (!['message', 'reassign'].includes(command.type)) {
    const again = decide(scope, command, now);
    assert.deepEqual(again.facts, [], 'a repeat adds no event');
    if (!refusal) assert.equal(again.refusal, null, 'a repeat is answered as before');
  }
}

test('random runs keep every promise, agree with the model, and reach every ending and refusal', () => {
  const seen = new Set();
  const property = fc.property(runs, (run) => {
    play(run, everyGate, (step) => {
      checkStep(step);
      checkAgainst(step.model, step.state);
      seen.add(step.refusal?.code).add(step.state.task.status);
      for (const { type, data } of step.facts) {
        seen
          .add(type.split('.')[2])
          .add(data.status)
          .add(data.withdrawal?.reason)
          .add(data.decision?.by.type);
      }
    });
  });
  fc.assert(property, RUNS);

  const expected = [
    ...GateStatus.options,
    ...WithdrawalReason.exclude(['restored', 'answered_at_terminal']).options,
    ...['active', 'stopped', 'ended', 'person', 'policy', 'model'],
    ...['voted', 'reminded', 'escalated', 'reassigned', 'reviewed', 'completed', 'ready', 'given'],
    ...[
      'already_settled',
      'not_approved',
      'already_claimed',
      'task_busy',
      'forbidden',
      'invalid_request',
      'unavailable',
    ],
  ];
  expect(expected.filter((each) => !seen.has(each))).toEqual([]);
});

test('loading only the gates that a command needs changes no answer', () => {
  const property = fc.property(runs, (run) => {
    play(run, fewestGates, checkStep);
  });
  fc.assert(property, RUNS);
});
