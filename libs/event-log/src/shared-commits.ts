import { setImmediate } from 'node:timers/promises';
import { ProblemError } from '@holdpoint/contracts';
import type { Database } from '@holdpoint/database';
import { sharedBy } from '@holdpoint/tracing';
import { type Context, context } from '@opentelemetry/api';
import { Foresight } from './foresight';
import { type Foreseen, LogWriter } from './log-writer';

export interface SharedCommitOptions<Unit, Needs> {
  maxEventBytes(): number;
  /** Loads what the commands said they need. Statements that it sends at once follow the lock's, in the same round trip. */
  begin(log: LogWriter, needs: Needs[]): Promise<Unit>;
  /** Writes what the commands left. */
  end(unit: Unit): Promise<void>;
  /** Runs after the commit, before any command hears of it. */
  committed(unit: Unit): void;
}

interface Job<Unit, Needs> {
  needs: Needs;
  work(unit: Unit): Promise<unknown>;
  /** The sender's, so that its events and spans belong to its own trace. */
  context: Context;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const MAX_BATCH = 100;
const MAX_QUEUE = 20_000;

/** A command failed half-way, so the transaction that it shared must not commit. */
class Spoiled extends Error {}
const causeOf = (thrown: unknown) => (thrown instanceof Spoiled ? thrown.cause : thrown);

/**
 * Runs a workspace's commands one after another. Those that arrive while a commit is under way share the next
 * transaction. A command may be run again after a rollback, so it must act only through the unit, and must
 * append before it writes anything else. It may also run ahead of the lock, on a state that turns out to be stale:
 * then nothing of that run is committed or answered.
 */
export class SharedCommits<Unit, Needs> {
  private readonly queues = new Map<string, Job<Unit, Needs>[]>();
  private readonly foresight = new Foresight();
  private readonly draining = new Set<Promise<void>>();

  constructor(
    private readonly database: Database,
    private readonly options: SharedCommitOptions<Unit, Needs>,
  ) {}

  /** Resolves only once what `work` did is durable. */
  run<T>(workspace: string, needs: Needs, work: (unit: Unit) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const job = { needs, work, context: context.active(), resolve, reject };
      const queue = this.queues.get(workspace);
      if (!queue) {
        const drain = this.drain(workspace, [job]).finally(() => this.draining.delete(drain));
        this.draining.add(drain);
      } else if (queue.length < MAX_QUEUE) queue.push(job);
      else
        reject(
          new ProblemError('unavailable', 'Too many commands are waiting. Send this one again shortly.'),
        );
    });
  }

  async idle(): Promise<void> {
    await Promise.all(this.draining);
  }

  private async drain(workspace: string, queue: Job<Unit, Needs>[]): Promise<void> {
    this.queues.set(workspace, queue);
    while (queue.length > 0) {
      const jobs = queue.splice(0, MAX_BATCH);
      const outage = await this.settle(workspace, jobs);
      // Or each batch in the queue would wait out the same time-out in turn.
      if (outage) for (const job of queue.splice(0)) job.reject(outage);
      // Lets the answers go out, and the commands that have arrived meanwhile join.
      await setImmediate();
    }
    this.queues.delete(workspace);
  }

  /** Answers every job. Returns the outage, if that is what failed them. */
  private async settle(workspace: string, jobs: Job<Unit, Needs>[]): Promise<ProblemError | undefined> {
    let answers: (() => void)[];
    try {
      answers = await sharedBy(
        jobs.map((job) => job.context),
        () => this.commit(workspace, jobs, this.foresight.of(workspace)),
      );
    } catch (thrown) {
      const error = causeOf(thrown);
      if (isOutage(error) || jobs.length === 1) {
        for (const job of jobs) job.reject(error);
        return isOutage(error) ? error : undefined;
      }
      // Nothing was committed. Alone, only the command at fault fails.
      let outage: ProblemError | undefined;
      for (const job of jobs) {
        if (outage) job.reject(outage);
        else outage = await this.settle(workspace, [job]);
      }
      return outage;
    }
    for (const answer of answers) answer();
    return undefined;
  }

  private async commit(
    workspace: string,
    jobs: Job<Unit, Needs>[],
    foreseen?: Foreseen,
  ): Promise<(() => void)[]> {
    const answers: (() => void)[] = [];
    const work = async (log: LogWriter) => {
      const needs = jobs.map((job) => job.needs);
      const [, unit] = await Promise.all([log.lock(), this.options.begin(log, needs)]);
      for (const job of jobs) {
        const before = log.position;
        try {
          const value = await context.with(job.context, () => job.work(unit));
          answers.push(() => job.resolve(value));
        } catch (error) {
          if (!isRefusal(error) || log.position !== before) throw new Spoiled('', { cause: error });
          answers.push(() => job.reject(error));
        }
      }
      await this.options.end(unit);
      return unit;
    };
    let log!: LogWriter;
    let unit: Unit;
    try {
      unit = await this.database.transaction((sql) =>
        work((log = new LogWriter(sql, workspace, this.options.maxEventBytes(), foreseen))),
      );
    } catch (thrown) {
      const error = causeOf(thrown);
      // After an outage it may have committed. After any other error it has not.
      if (isOutage(error) || !log.mayHaveMissed(error)) throw thrown;
      this.foresight.missed(workspace);
      return this.commit(workspace, jobs);
    }
    await log.confirmed;
    this.foresight.committed(log);
    try {
      this.options.committed(unit);
    } catch (error) {
      // The commands are durable whatever a listener does, and must be told so.
      process.emitWarning(String(error));
    }
    return answers;
  }
}

/** A command that is refused has done nothing. One whose append was too large may have counted on it. */
const isRefusal = (error: unknown) =>
  error instanceof ProblemError && error.code !== 'too_large' && !isOutage(error);

/** The database's own `unavailable` has a cause. One that a command raises, as for an unknown event, has none. */
export const isOutage = (error: unknown): error is ProblemError =>
  error instanceof ProblemError && error.code === 'unavailable' && error.cause !== undefined;
