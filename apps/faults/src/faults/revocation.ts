import { setTimeout as delay } from 'node:timers/promises';
import { ApiError, type Holdpoint } from '@holdpoint/client';
import { eventually } from '@holdpoint/testing';
import { Call, type Stage } from '../load/call';
import type { Random } from '../random';
import type { Fault } from './plan';

const PATIENTLY = { timeoutMs: 60_000 };

/**
 * A new approver starts to approve a gate, and is removed, or loses their only token, before the request's body is
 * sent. Resolves to whether Holdpoint then took or refused the request.
 */
export async function revokeDuringRequest(
  stage: Stage,
  admin: Holdpoint,
  { target, atMs, forMs }: Fault,
  parent: Random,
): Promise<boolean> {
  const random = parent.fork(`${target} ${atMs}`);
  // A new name each time, since a try that got no answer may have taken the last.
  const leaver = await eventually(
    () => admin.addPerson({ name: `leaver-${random.word(8).toLowerCase()}`, roles: ['approver'] }),
    PATIENTLY,
  );
  const call = new Call(stage, random, leaver.name);
  if (!(await call.open())) return false;

  const revoke = async () => {
    if (target === 'a person') return admin.removePerson(leaver.name).catch(unlessGone);
    for await (const { id, holder } of admin.listTokens())
      if (holder.name === leaver.name) await admin.revokeToken(id);
  };
  let revoked: Promise<unknown> | undefined;
  // The pause lets the replica read the headers and accept the token.
  const isAnswered = await call.approveSlowly(
    leaver,
    () => (revoked = delay(forMs).then(() => eventually(revoke, PATIENTLY))),
  );
  await revoked;
  return isAnswered;
}

function unlessGone(error: unknown): void {
  if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
}
