import { join } from 'node:path';
import { type Problem, ProblemError } from '@holdpoint/contracts';
import { readOwnJson, writeJson } from '@holdpoint/contracts/json';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Piscina } from 'piscina';
import { type Input, type Job, JOBS, type Output } from './jobs';

const MAX_INLINE_LENGTH = 32 * 1024;
const IDLE_MS = 60_000;

/** A large request can take a second, so it goes to a worker thread, and small ones do not wait behind it. */
@Injectable()
export class JobRunner implements OnApplicationShutdown {
  private readonly worker = new Piscina<{ job: Job; json: string }, string | Problem>({
    filename: join(__dirname, 'worker.js'),
    name: 'work',
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: IDLE_MS,
  });

  async run<J extends Job>(job: J, input: Input<J>): Promise<Output<J>> {
    const json = writeJson(input);
    if (json.length <= MAX_INLINE_LENGTH) return JOBS[job](input);
    const result = await this.worker.run({ job, json });
    if (typeof result === 'string') return readOwnJson<Output<J>>(result);
    const { code, detail, ...more } = result;
    throw new ProblemError(code, detail, more);
  }

  onApplicationShutdown(): Promise<void> {
    return this.worker.destroy();
  }
}
