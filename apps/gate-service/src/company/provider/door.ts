import { ProblemError } from '@holdpoint/contracts';
import type { Logger } from '@holdpoint/service';
import pLimit from 'p-limit';
import type { Proof } from '../../callers';
import type { Changes } from '../../changes';
import type { Settings } from '../../settings';
import type { Store } from '../../store';
import { proofOf } from '../company-sign-in';
import { Attempt, causeOf, type Departure, type Provider, refusalIn } from './provider';
import { admit, endSessionsOf, follow, personOf } from './roster';
import { type Standing, standingOf } from './standing';
import type { Vouches } from './vouches';

const [AT_ONCE, LONGEST_QUEUE] = [8, 40];

/** Lets someone in from the provider, or says why not. */
export class Door {
  /** Anyone may come here, and must not make us flood the provider or fill our own room for requests. */
  private readonly limit = pLimit(AT_ONCE);

  constructor(
    private readonly settings: Settings,
    private readonly provider: Provider,
    private readonly vouches: Vouches,
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly logger: Logger,
  ) {}

  begin(asksConsent = false): Promise<Departure> {
    return this.ask(() => this.provider.begin(asksConsent));
  }

  async finish(cookie: string | undefined, query: string): Promise<Departure | { proof: Proof }> {
    const attempt = attemptIn(cookie);
    if (attempt?.state !== new URLSearchParams(query).get('state')) {
      throw new ProblemError(
        'unauthenticated',
        'This sign-in was not begun in this browser, or has been used or is too old. Sign in again.',
      );
    }
    const askedAtMs = performance.now();
    const { word, refreshToken } = await this.ask(() => this.provider.finish(attempt, query));
    const standing = standingOf(word, this.settings);
    const workspace = this.settings.HOLDPOINT_OIDC_WORKSPACE;
    if (standing.roles.length === 0) return this.turnAway(workspace, standing);
    if (!refreshToken) {
      // The standard gives one only after `prompt=consent`, which some providers would put to an admin each time.
      if (!attempt.asksConsent) return this.begin(true);
      throw new ProblemError(
        'forbidden',
        'The provider gave no refresh token, so Holdpoint could not learn when an account is disabled. An admin must allow refresh tokens and the scope offline_access there.',
      );
    }

    const name = await this.store.commit(workspace, async (unit) => {
      const person = await admit(unit, standing);
      if (person.suspended) await endSessionsOf(unit, person);
      await follow(unit, person, standing, this.settings);
      const askedAt = new Date(Date.parse(unit.now) - (performance.now() - askedAtMs));
      await this.vouches.begin(unit, standing, refreshToken, askedAt);
      return person.name;
    });
    this.changes.announceAccessChange(workspace);
    return { proof: proofOf(workspace, name) };
  }

  /** Someone who had a role loses it now, and not at their next check. */
  private async turnAway(workspace: string, standing: Standing): Promise<never> {
    await this.store.commit(workspace, async (unit) => {
      const person = await personOf(unit, standing);
      if (!person) return;
      await follow(unit, person, standing, this.settings);
      await this.vouches.end(unit, standing);
    });
    const remedy = standing.hasGroupsClaim
      ? 'Ask an admin to put you in one that HOLDPOINT_OIDC_ROLES names.'
      : `The provider sent no claim "${this.settings.HOLDPOINT_OIDC_GROUPS_CLAIM}". Ask an admin to put you in a group, or to have it sent.`;
    throw new ProblemError('forbidden', `None of your groups gives a role in Holdpoint. ${remedy}`);
  }

  private async ask<T>(request: () => Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= LONGEST_QUEUE)
      throw new ProblemError('rate_limited', 'Too many people are signing in. Try again shortly.');
    return this.limit(request).catch((error: unknown) => {
      const refusal = refusalIn(error);
      this.logger.warn({ cause: causeOf(error) }, 'A company sign-in failed');
      if (refusal)
        throw new ProblemError(
          'unauthenticated',
          `The provider refused the sign-in (${refusal}). ${remedyFor(refusal)}`,
        );
      throw new ProblemError(
        'unavailable',
        "The provider did not answer, or its answer was not valid. Try again. The server's log has the cause.",
      );
    });
  }
}

function remedyFor(refusal: string): string {
  if (refusal === 'invalid_client')
    return 'An admin must check HOLDPOINT_OIDC_CLIENT_ID and HOLDPOINT_OIDC_CLIENT_SECRET.';
  if (refusal === 'invalid_scope') return 'An admin must set HOLDPOINT_OIDC_SCOPES to what it offers.';
  return 'Try again, or ask an admin whether your account may use Holdpoint.';
}

function attemptIn(cookie = ''): Attempt | undefined {
  try {
    return Attempt.parse(JSON.parse(cookie));
  } catch {
    return undefined;
  }
}
