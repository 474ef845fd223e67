import { setTimeout as delay } from 'node:timers/promises';
import type { Pruner } from '../cluster/pruner';
import type { Random } from '../random';
import type { Stage } from './call';
import { playContinuation } from './continuation';
import { playLastingGrant } from './lasting';
import { playPruning } from './pruning';
import { playDelegated, playInChat, playOffer, playOverHttp, WITHOUT_WAITS } from './scenarios';

const RUNNERS = 72;
const RUNNERS_WITH_OFFERS = 3;
const DELEGATES = 3;
const RUNNERS_WITH_GRANTS = 3;
const APPLICATIONS = 3;
/** Rests between one gate and the next. They leave a killed service some processor time in which to start. */
const REST_MS = { runner: 600, owner: 2500, auditor: 1000, operator: 3000 };

/** Runners, approvers and an auditor, all at once. */
export class Load {
  readonly checkpoints = new Set<string>();
  private isClosed = false;

  constructor(
    private readonly stage: Stage,
    private readonly auditorToken: string,
    private readonly pruner: Pruner,
    private readonly random: Random,
    /** How many more runners, which never rest and wait for no deadline. */
    private readonly rushing = 0,
  ) {}

  /** Resolves after `close`, once each has finished with the gate that it had then. */
  async run(): Promise<void> {
    const { stage } = this;
    await Promise.all([
      ...Array.from({ length: RUNNERS }, (_, n) =>
        this.repeat(`runner-${n}`, REST_MS.runner, (random, key) => playOverHttp(stage, random, key)),
      ),
      ...Array.from({ length: RUNNERS_WITH_OFFERS }, (_, n) =>
        this.repeat(`offered-${n}`, REST_MS.runner, (random, key) => playOffer(stage, random, key)),
      ),
      ...Array.from({ length: DELEGATES }, (_, n) =>
        this.repeat(`delegate-${n}`, REST_MS.runner, (random, key) => playDelegated(stage, random, key)),
      ),
      ...Array.from({ length: RUNNERS_WITH_GRANTS }, (_, n) =>
        this.repeat(`granted-${n}`, REST_MS.runner, (random, key) =>
          playLastingGrant(stage, random, key, this.auditorToken),
        ),
      ),
      ...Array.from({ length: this.rushing }, (_, n) =>
        this.repeat(`rushing-${n}`, 0, (random, key) => playOverHttp(stage, random, key, WITHOUT_WAITS)),
      ),
      ...Array.from({ length: APPLICATIONS }, (_, n) =>
        this.repeat(`continued-${n}`, REST_MS.runner, (random, key) => playContinuation(stage, random, key)),
      ),
      ...stage.cast.owners.map((owner) =>
        this.repeat(owner.name, REST_MS.owner, (random, key) => playInChat(stage, random, key, owner)),
      ),
      this.repeat('pruned', REST_MS.operator, (random, key) => playPruning(stage, random, key, this.pruner)),
      this.repeat('auditor', REST_MS.auditor, () => this.keepCheckpoint()),
    ]);
  }

  close(): void {
    this.isClosed = true;
  }

  private async repeat(name: string, restMs: number, play: (random: Random, key: string) => Promise<void>) {
    for (let round = 0; ; round++) {
      const key = `${name}-${round}`;
      const random = this.random.fork(key);
      await delay(random.between(0, restMs));
      if (this.isClosed) return;
      await play(random, key);
    }
  }

  private async keepCheckpoint(): Promise<void> {
    const request = { token: this.auditorToken, path: '/v1/audit/checkpoint' };
    const answer = await this.stage.recorder.persist({ kind: 'checkpoint' }, request);
    if (answer?.text) this.checkpoints.add(answer.text);
  }
}
