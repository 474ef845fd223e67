import { after, approve, given, open, person, reject, restart, review, stop, tick } from './story.fixture';

const reviewed = (id, more?) => open(id, { outcome: 'review', ...more });
const denied = (ids, more?) => ids.flatMap((id) => [reviewed(id, more), review(id, 'deny')]);
const awaitingOf = (story, more?) => story.when(reviewed('z', more)).gate('z').awaiting;

describe('a review', () => {
  const asked = given(reviewed('a'));

  test.each([
    ['approve', 'approved'],
    ['deny', 'rejected'],
  ])("that says %s settles the gate in the model's name, and never pings a person", (verdict, status) => {
    expect(asked.facts[1].data).toMatchObject({ awaiting: 'model', dueAt: after(30) });
    const then = asked.when(review('a', verdict));
    expect(then.result).toEqual(['reviewed a', 'decided a', 'turn.ready']);
    expect(then.facts[0].data).toMatchObject({ status, awaiting: null });
    expect(then.gate('a').decision).toMatchObject({ by: { type: 'model', name: 'judge' }, note: 'Judged.' });
  });

  test.each(['escalate', 'none'])(
    'that says %s goes to a person, and the model has no second say',
    (verdict) => {
      const then = asked.when(review('a', verdict));
      expect(then.gate('a')).toMatchObject({ status: 'pending', awaiting: 'person' });
      expect(then.when(review('a', 'approve')).result).toEqual([]);
    },
  );

  test('that is late approves nothing', () => {
    const then = asked.at(30).when(review('a', 'approve'));
    expect(then.gate('a')).toMatchObject({
      status: 'pending',
      awaiting: 'person',
      review: { verdict: 'none' },
    });
  });

  test.each([30, 300])(
    'that is missed ends an unattended gate alike when the timer fires at %i s',
    (seconds) => {
      const story = given(reviewed('a', { task: { unattended: true } }));
      expect(story.at(seconds).when(tick('a')).gate('a').status).toBe('rejected');
    },
  );

  test("does not overrule a person's verdict", () => {
    expect(asked.when(reject('a')).when(review('a', 'approve')).result).toEqual([]);
  });

  test('with no model goes to a person, and the gate says why', () => {
    const then = given(reviewed('a', { reviewer: { missing: 'No model is set.' } }));
    expect(then.facts[1].data.awaiting).toBe('person');
    expect(then.gate('a').review.reason).toBe('No model is set.');
  });

  test('delays the reminder until a person has been asked', () => {
    const story = given(reviewed('a', { terms: { remindAfterSeconds: 10 } }))
      .at(20)
      .when(review('a', 'escalate'));
    expect(story.at(29).when(tick('a')).result).toEqual([]);
    expect(story.at(30).when(tick('a')).result).toEqual(['reminded a']);
  });

  test('has its usage summed for the task', () => {
    expect(given(...denied(['a', 'b'])).task.usage).toEqual({ inputTokens: 20, outputTokens: 4 });
  });

  test('that needs a person in an unattended task is a rejection that says so', () => {
    const task = { unattended: true };
    const noModel = given(reviewed('a', { task, reviewer: { missing: 'No model is set.' } }));
    const waiting = given(reviewed('a', { task }));
    for (const then of [noModel, waiting.when(review('a', 'escalate')), waiting.at(30).when(tick('a'))]) {
      expect(then.gate('a').status).toBe('rejected');
      expect(then.gate('a').decision).toMatchObject({
        by: { type: 'policy' },
        note: expect.stringContaining('unattended'),
      });
    }
    expect(noModel.task.turn).toBeNull();
  });
});

describe('three denials', () => {
  const turn = { turn: 't1' };

  test('in one turn send the rest of that turn to a person', () => {
    expect(awaitingOf(given(...denied(['a', 'b'], turn)), turn)).toBe('model');
    const story = given(
      ...denied(['a', 'b'], turn),
      reviewed('ok', turn),
      review('ok', 'approve'),
      ...denied(['c'], turn),
    );
    expect(awaitingOf(story, turn)).toBe('person');
    expect(awaitingOf(story, { turn: 't2' })).toBe('model');
  });

  test('in one turn are counted whatever is denied in between', () => {
    const story = given(
      ...denied(['a'], turn),
      ...denied(['b']),
      ...denied(['c', 'd'], turn),
      ...denied(['e'], { turn: 't2' }),
    );
    expect(awaitingOf(story, turn)).toBe('person');
  });

  test('also stop the model from approving a parallel call that it already had', () => {
    const then = given(reviewed('z', turn), ...denied(['a', 'b', 'c'], turn)).when(review('z', 'approve'));
    expect(then.gate('z')).toMatchObject({ status: 'pending', awaiting: 'person' });
  });

  test("start again after a person's restart, and not after the agent's own", () => {
    const stopped = given(...denied(['a', 'b', 'c']), stop());
    expect(awaitingOf(stopped.when(restart()))).toBe('person');
    expect(awaitingOf(stopped.when({ ...restart(), ...person('ann') }))).toBe('model');
  });

  test('with no turn ids count in a row, which an allowed call does not break', () => {
    const around = (...between) => given(...denied(['a', 'b']), ...between, ...denied(['c']));
    expect(awaitingOf(around())).toBe('person');
    expect(awaitingOf(around(open('ls', { outcome: 'allow' })))).toBe('person');
    expect(awaitingOf(around(reviewed('ok'), review('ok', 'approve')))).toBe('model');
    expect(awaitingOf(around().when(reviewed('d')).when(approve('d')))).toBe('model');
  });
});
