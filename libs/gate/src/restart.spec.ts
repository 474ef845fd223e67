import { taskView } from './index';
import { approve, end, given, hold, open, person, reject, stop } from './story.fixture';

const PROMPT = 'Fix the login page';
const MASKED = 'Log in with [masked:password]';
const config = { model: 'large', effort: 'high' };
const restart = (changes?) => ({ type: 'restart', ...person('bob'), earlierPrompt: PROMPT, ...changes });
const asked = (more?) => open('a', { task: { config }, userRequest: PROMPT, ...more });
const stopped = given(asked(), stop());
const handTo = { agent: 'other', taskId: 'next' };

describe('a restart', () => {
  test('lays its changes over the config, and points at the last prompt without copying it', () => {
    const story = given(
      asked({ outcome: 'allow' }),
      open('b', { userRequest: 'Later', outcome: 'allow' }),
      open('c'),
      stop(),
    );
    const then = story.when(
      restart({ earlierPrompt: 'Later', config: { model: 'small', effort: null, mode: 'plan' } }),
    );
    expect(then.task).toMatchObject({ status: 'active', restart: { promptFrom: 'b', agent: 'ci' } });
    expect(then.task.config).toEqual({ model: 'small', mode: 'plan' });
    expect(then.task.restart.config).toEqual(then.task.config);
    expect(JSON.stringify([then.facts, then.task])).not.toContain('Later');
    expect(taskView(then.task, 'Later').restart).toMatchObject({ prompt: 'Later', withheld: [] });
    expect(taskView(then.task, null).restart).toMatchObject({ prompt: null, withheld: ['prompt'] });
  });

  test('starts from the prompt and config of the restart before it', () => {
    const first = stopped.when(restart({ prompt: 'Fix signup', config: { model: 'small' } }));
    expect(first.when(stop()).task.restart).toBeNull();
    expect(first.when(end()).task.restart).toBeNull();
    expect(first.when(stop()).when(restart({ earlierPrompt: 'Fix signup' })).task.restart).toMatchObject({
      prompt: 'Fix signup',
      config: { model: 'small', effort: 'high' },
      changed: [],
    });
  });

  test('takes what is sent back as it was for no change', () => {
    const { restart: terms } = stopped.when(restart({ prompt: PROMPT, config })).task;
    expect(terms).toMatchObject({ promptFrom: 'a', changed: [] });
    expect(terms).not.toHaveProperty('prompt');
  });

  test('changes nothing of a running task, and says so unless it is a repeat', () => {
    const changes = { prompt: 'Fix signup', config: { model: 'small' } };
    const running = stopped.when(restart(changes));
    expect(running.when(restart({ ...changes, earlierPrompt: 'Fix signup' })).result).toEqual([]);
    expect(running.when(restart({ config: { model: 'tiny' } })).result).toEqual(['conflict']);
    expect(running.when(restart({ handTo })).result).toEqual(['conflict']);
  });

  test('does not let the config grow past its limit', () => {
    const many = Object.fromEntries(Array.from({ length: 31 }, (_, n) => [`n${n}`, 'x']));
    expect(stopped.when(restart({ config: many })).result).toEqual(['invalid_request']);
  });
});

describe('a masked value', () => {
  const secret = { model: 'large', key: '[masked:token]' };
  const masked = given(asked({ task: { config: secret }, userRequest: MASKED }), stop());
  const again = (changes?) => masked.when(restart({ earlierPrompt: MASKED, ...changes }));

  test.each([{}, { prompt: MASKED, config: secret }])(
    'is withheld from a restart with %j, and from the next',
    (changes) => {
      for (const { task } of [
        again(changes),
        again(changes)
          .when(stop())
          .when(restart({ earlierPrompt: MASKED })),
      ]) {
        const { restart: terms } = taskView(task, MASKED);
        expect(terms).toMatchObject({ prompt: null, withheld: ['prompt', 'config.key'] });
        expect(terms.config).toEqual({ model: 'large' });
      }
    },
  );

  test.each([{ prompt: `${MASKED}, twice` }, { config: { other: secret.key } }])(
    'is refused in %j',
    (changes) => {
      expect(again(changes).result).toEqual(['invalid_request']);
    },
  );

  test('may be replaced', () => {
    expect(again({ prompt: 'Log in', config: { key: null } }).task.restart.withheld).toEqual([]);
  });

  test('is known by its stars in a prompt that had no room for its name', () => {
    const earlierPrompt = `password=*** ${'x'.repeat(99_980)}`;
    expect(again({ earlierPrompt }).task.restart.withheld).toContain('prompt');
    expect(again({ earlierPrompt, prompt: 'password=***' }).result).toEqual(['invalid_request']);
    expect(again({ earlierPrompt: 'Make it ***bold***' }).task.restart.withheld).not.toContain('prompt');
  });
});

describe('a safety hold', () => {
  test.each(['stopped', 'unknown'])(
    'that is %s lets the task restart once it is decided, with nothing left open',
    (how) => {
      const held = given(asked(), approve('a'), open('h', hold(how)));
      expect(held.when(restart()).result).toEqual([]);
      expect(held.when(restart({ prompt: 'Gently' })).result).toEqual(['not_settled']);
      const then = held.when(reject('h')).when(restart());
      expect(then.result).toEqual(['task.stopped', 'withdrawn a', 'task.restarted']);
      expect(then.task).toMatchObject({ status: 'active', haltedBy: null });
      expect(then.when(restart()).result).toEqual([]);
    },
  );

  test.each(['paused', 'not_enforced', 'soft'])('that is %s halts nothing', (how) => {
    expect(given(open('h', hold(how))).task.haltedBy).toBeNull();
  });

  test('is over when the task asks again after it', () => {
    const held = given(open('h', hold('stopped')), open('p', { outcome: 'allow' }));
    expect(held.task.haltedBy).toBe('h');
    expect(held.when(reject('h')).when(open('b')).task.haltedBy).toBeNull();
  });
});

describe('a hand-over', () => {
  const handed = stopped.when(restart({ handTo, config: { model: 'small' } }));

  test('leaves the task stopped, and happens once', () => {
    expect(handed.result).toEqual(['task.handed-over']);
    expect(handed.when(open('b')).result).toEqual(['task_stopped']);
    expect(handed.when(restart({ handTo })).result).toEqual(['conflict']);
  });

  test('stops a task that had ended, which its runner could open again', () => {
    const then = given(asked(), end()).when(restart({ handTo }));
    expect(then.result).toEqual(['task.stopped', 'task.handed-over']);
    expect(then.when(open('b')).result).toEqual(['task_stopped']);
  });

  test('keeps the first task from being run too, unless its own agent only lifts the stop', () => {
    const by = { type: 'agent', id: 'ci', name: 'ci' };
    for (const changes of [{}, { prompt: 'Again' }, { by, prompt: 'Again' }])
      expect(handed.when(restart(changes)).result).toEqual(['conflict']);
    expect(handed.when(restart({ by })).result).toEqual(['task.restarted']);
  });

  test("starts the other agent's task, with the same owner", () => {
    const taken = given().when({ type: 'takeOver', from: handed.task, key: 'new' });
    expect(taken.result).toEqual(['task.started', 'task.restarted']);
    expect(taken.task).toMatchObject({
      id: 'next',
      agent: 'other',
      owner: 'olga',
      config: { model: 'small', effort: 'high' },
      prompt: { gateId: 'a' },
      restart: { from: { agent: 'ci', taskId: 'task' }, by: { name: 'bob' } },
    });
  });
});
