import { Background, type Logger } from '@holdpoint/service';
import type { Changes } from '../../changes';
import { directoryIn } from '../../directory';
import type { Settings } from '../../settings';
import type { Store, UnitOfWork } from '../../store';
import { causeOf, type Provider, refusalIn } from './provider';
import { endSessionsOf, follow, personOf, suspend, SUSPENDED } from './roster';
import { isOf, type Standing, standingOf } from './standing';
import type { Check, Vouches } from './vouches';

const AT_ONCE = 20;
const LONGEST_PAUSE_SECONDS = 5;
const QUIET_MS = 300_000;

type Answer = Standing | 'refused' | 'none';

/** Asks the provider about each person again and again, whether or not they are about. Replicas share the work. */
export class Rechecks extends Background {
  private lastCause: string | undefined;
  private quietUntilMs = 0;

  constructor(
    private readonly settings: Settings,
    private readonly provider: Provider,
    private readonly vouches: Vouches,
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly logger: Logger,
  ) {
    super('company sign-in', Math.min(LONGEST_PAUSE_SECONDS, vouches.retrySeconds) * 1000, logger);
  }

  protected async repeat(): Promise<void> {
    const checks = await this.vouches.takeDue(AT_ONCE);
    const results = await Promise.allSettled(checks.map((check) => this.recheck(check)));
    if (checks.length === AT_ONCE) {
      this.repeater.nudge();
      const isAway = results.every((result) => result.status === 'fulfilled' && result.value === 'none');
      if (isAway) await this.suspendLapsed();
    }
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  private async recheck(check: Check): Promise<Answer> {
    const answer = await this.ask(check);
    const hadLapsed = await this.store.commit(check.workspace, async (unit) => {
      const state = await this.vouches.stateOf(unit, check);
      if (state) await this.actOn(unit, check, answer, state === 'lapsed');
      return state === 'lapsed';
    });
    // Replicas remember that their time was up, and a renewal is no event.
    if (hadLapsed && typeof answer === 'object') this.changes.announceAccessChange(check.workspace);
    return answer;
  }

  /** With the provider away, nobody's suspension waits for their own turn to time out. */
  private async suspendLapsed(): Promise<void> {
    for (const workspace of new Set((await this.vouches.lapsed()).map((each) => each.workspace))) {
      await this.store.commit(workspace, async (unit) => {
        const lapsed = (await this.vouches.lapsed(unit.sql)).filter((each) => each.workspace === workspace);
        for (const person of (await directoryIn(unit).roster()).people)
          if (lapsed.some((account) => isOf(person, account)))
            await suspend(unit, person, SUSPENDED.unconfirmed);
      });
    }
  }

  private async ask(check: Check): Promise<Answer> {
    try {
      const refreshToken = this.vouches.refreshTokenOf(check);
      const word = await this.provider.askAgain(check, refreshToken, (next) =>
        this.vouches.keep(check, next),
      );
      return standingOf(word, this.settings);
    } catch (error) {
      if (refusalIn(error) === 'invalid_grant') return 'refused';
      this.complain(causeOf(error));
      return 'none';
    }
  }

  private async actOn(unit: UnitOfWork, check: Check, answer: Answer, hasLapsed: boolean): Promise<void> {
    const person = await personOf(unit, check);
    if (!person) return this.vouches.end(unit, check);
    if (answer === 'refused') {
      await suspend(unit, person, SUSPENDED.refused);
      await endSessionsOf(unit, person);
      await this.vouches.end(unit, check);
    } else if (answer === 'none') {
      if (hasLapsed && !person.suspended) await suspend(unit, person, SUSPENDED.unconfirmed);
      await this.vouches.retry(unit, check);
    } else {
      await follow(unit, person, answer, this.settings);
      await this.vouches.renew(unit, check);
    }
  }

  /** An outage is one line every few minutes, not one for each person. */
  private complain(cause: string): void {
    if (cause === this.lastCause && performance.now() < this.quietUntilMs) return;
    [this.lastCause, this.quietUntilMs] = [cause, performance.now() + QUIET_MS];
    this.logger.warn(
      { cause },
      'The provider could not be asked about a person, whose rights end if that lasts',
    );
  }
}
