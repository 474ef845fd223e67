import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { cleanEnvironment } from '@holdpoint/testing';

/** No framework may send a trace anywhere, whatever the developer's shell says. */
export const quietEnvironment = () => ({
  ...Object.fromEntries(
    Object.entries(cleanEnvironment()).filter(([name]) => !/^(LANGSMITH|LANGCHAIN|OPENAI)_/.test(name)),
  ),
  OPENAI_AGENTS_DISABLE_TRACING: '1',
});

/** A process that runs agents. One serves many tests, because the frameworks are slow to load. */
export class Runner {
  private readonly child = fork(join(__dirname, 'program.fixture.mjs'), {
    env: quietEnvironment(),
    execArgv: [],
  });
  private readonly exited = once(this.child, 'exit');
  private readonly waiting = new Map();
  private lastId = 0;

  constructor() {
    this.child.on('message', (answer) => this.waiting.get(answer.id)(answer));
  }

  step(fields) {
    const id = ++this.lastId;
    const answer = new Promise((resolve) => this.waiting.set(id, resolve));
    const died = this.exited.then(([code]) => ({ error: `The runner exited with ${code}.` }));
    this.child.send({ ...fields, id });
    return Object.assign(Promise.race([answer, died]), { abort: () => this.child.send({ abort: id }) });
  }

  async stop() {
    this.child.kill('SIGKILL');
    await this.exited;
  }
}
