import type { Digest, ProblemCode } from '@holdpoint/contracts';
import type { Digests, Refusal } from './commands';
import type { GateState } from './state';

export const refuse = (code: ProblemCode, detail: string, gate?: { id: string }): Refusal => ({
  code,
  detail,
  gateId: gate?.id,
});

/** How a gate stands, as the end of a sentence that starts "The gate". */
export function standingOf({ status, decision, withdrawal }: GateState): string {
  switch (status) {
    case 'pending':
      return 'is still pending';
    case 'expired':
      return 'expired with no answer';
    case 'withdrawn':
      if (withdrawal?.reason === 'answered_at_terminal') return 'was answered at the terminal';
      return `was withdrawn (${withdrawal?.reason})`;
    case 'claimed':
      return `was approved by ${decision?.by.name} and has been claimed`;
    default:
      return `was ${status} by ${decision?.by.name}`;
  }
}

/** Undefined where this replica lacks the key, which says nothing about the value. */
export function isSame(stored: Digest, presented: Digests): boolean | undefined {
  const comparable = presented.find(({ form, keyId }) => form === stored.form && keyId === stored.keyId);
  return comparable && comparable.value === stored.value;
}

export const missingKey = ({ keyId }: Digest) =>
  refuse(
    'unavailable',
    `This server lacks the digest key ${keyId}, with which the gate was stored. Give every replica the same HOLDPOINT_DIGEST_KEYS.`,
  );
