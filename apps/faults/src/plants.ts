// Bugs that the checker must catch. Each is made in a copy of the built code, so the product has no switch for it.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import type { Rule } from './checker/check';
import type { Platform } from './cluster/outside';
import type { Fault } from './faults/plan';

interface Change {
  /** Under dist/. */
  file: string;
  from: string;
  to: string;
}

export interface Plant extends Change {
  bug: string;
  rule: Rule;
  /** What the rule must say. A slow machine, with no bug, cannot bring these words about. */
  reports: RegExp;
  /** Where a second guard would hide the bug. */
  also?: Change;
  /** For a bug that needs them to show. */
  platforms?: Platform[];
  faults?: Fault[];
}

export const PLANTS: Record<string, Plant> = {
  'second-verdict': {
    bug: 'A rejection can be overruled.',
    rule: 'verdict',
    reports: /settled more than once/,
    file: 'libs/gate/src/verdict.js',
    from: "if (gate.status !== 'pending') { if (gate.status !== 'withdrawn'",
    to: "if (gate.status !== 'pending' && gate.status !== 'rejected') { if (gate.status !== 'withdrawn'",
  },
  'second-claim': {
    bug: 'Any claim key passes for a repeat of the first. The log shows nothing wrong.',
    rule: 'claim',
    reports: /attempts to run the action/,
    file: 'libs/gate/src/claim.js',
    from: 'if (sameKey && sameAsk) return;',
    to: 'if (sameAsk) return;',
  },
  'changed-call': {
    bug: "A claim's call is not compared with the reviewed one.",
    rule: 'claim',
    reports: /a call that nobody reviewed/,
    file: 'libs/gate/src/claim.js',
    from: 'if (!same) {',
    to: 'if (false) {',
  },
  'eager-repeat': {
    bug: 'A repeat of a request claims an approval that was given while it waited.',
    rule: 'consent',
    reports: /claimed by a request/,
    file: 'libs/gate/src/open.js',
    from: "if (gate.status === 'claimed') return claimWithKey",
    to: "if (gate.status === 'claimed' || gate.status === 'approved') return claimWithKey",
  },
  'dead-runner': {
    bug: 'A claim goes on waiting after its connection has closed.',
    rule: 'consent',
    reports: /a runner that had left/,
    file: 'apps/gate-service/src/asks/asks.controller.js',
    from: 'const { share, signal } = call;',
    to: 'const { share } = call, { signal } = new AbortController();',
  },
  'late-approval': {
    bug: 'A deadline is enforced two seconds late.',
    rule: 'deadline',
    reports: /after its deadline/,
    file: 'libs/gate/src/due.js',
    from: 'at: gate.deadline',
    to: 'at: secondsAfter(gate.deadline, 2)',
  },
  'stale-authority': {
    bug: "A caller is judged only by a request's headers.",
    rule: 'authority',
    reports: /after their (removal|revocation)/,
    file: 'apps/gate-service/src/callers/authority.js',
    from: 'await this.methods.rightsOf(caller.proof, (0, _directory.directoryIn)(unit))',
    to: 'caller',
    also: {
      file: 'apps/gate-service/src/http/admission.js',
      from: 'incoming ? await readmit() : caller',
      to: 'caller',
    },
    faults: ['a person', 'a token'].map((target) => ({
      kind: 'revoke during a request',
      target,
      atMs: 500,
      forMs: 400,
    })),
  },
  'second-offer': {
    bug: 'An offer that was taken can be taken again.',
    rule: 'offer',
    reports: /served \d+ times/,
    file: 'libs/gate/src/offer.js',
    from: "if (offer.status !== 'open')",
    to: "if (offer.status === 'withdrawn')",
  },
  'bold-coordinator': {
    bug: 'A coordinator may decide high-impact work.',
    rule: 'coordinator',
    reports: /needed a person: high impact/,
    file: 'libs/contracts/src/delegation.js',
    from: 'if (impacts.length > 0)',
    to: 'if (false)',
    also: { file: 'libs/policy/src/ruling.js', from: '!delegation || impacts.length === 0', to: 'true' },
  },
  'passed-limit': {
    bug: 'A limit is compared with what was used before the call, and not with what the call makes.',
    rule: 'limit',
    reports: /past the limit/,
    file: 'libs/policy/src/limits.js',
    from: 'const hasRoom = after <=',
    to: 'const hasRoom = used <=',
  },
  'revoked-grant': {
    bug: "A lasting grant's end is logged, and it goes on allowing.",
    rule: 'grant',
    reports: /after its end/,
    file: 'apps/gate-service/src/grants/projection.js',
    from: 'return this.drop(fact.data.grantId);',
    to: 'return;',
  },
  'stray-grant': {
    bug: 'A lasting grant holds in every project of its agent.',
    rule: 'grant',
    reports: /another call or project/,
    file: 'apps/gate-service/src/grants/projection.js',
    from: 'JSON.stringify(project)',
    to: "''",
  },
  'second-runner': {
    bug: "Any process passes for a continuation's winner, who asks again.",
    rule: 'continuation',
    reports: /was run by \d+ processes/,
    file: 'apps/gate-service/src/continuations/rules.js',
    from: "row.status === 'running' && row.key_hash === keyHash",
    to: "row.status === 'running'",
  },
  'pruned-again': {
    bug: 'Nothing is kept of a pruned gate, so a late repeat of its request opens it anew.',
    rule: 'pruning',
    reports: /opened again after it had been pruned/,
    file: 'libs/event-log/src/pruning-tables.js',
    from: "FROM gone WHERE type = 'holdpoint.gate.requested.v1'",
    to: 'FROM gone WHERE false',
  },
  'short-archive': {
    bug: "An archive lacks its batch's last event.",
    rule: 'pruning',
    reports: /is not in the archive/,
    file: 'libs/history/src/archive.js',
    from: 'events.map(',
    to: 'events.slice(0, -1).map(',
  },
  'lost-outcome': {
    bug: 'A failure is acknowledged and not stored.',
    rule: 'durability',
    reports: /lacks its acknowledged outcome/,
    file: 'libs/gate/src/claim.js',
    from: 'if (!known) return draft.onGate(',
    to: "if (!known) return result === 'failed' ? undefined : draft.onGate(",
  },
  'no-wake': {
    bug: 'A rejection does not end a wait.',
    rule: 'wake',
    reports: /left its runner waiting/,
    file: 'apps/gate-service/src/gates/gate-queries.js',
    from: 'if (!goesOn(gate)) return { value: gate, isDone: true',
    to: "if (!goesOn(gate)) return { value: gate, isDone: gate.status !== 'rejected'",
  },
  'stale-buttons': {
    bug: 'A settled card keeps its buttons.',
    rule: 'cards',
    reports: /says so but still has buttons/,
    file: 'libs/cards/src/card/gate-card.js',
    from: 'const buttons = isPending &&',
    to: 'const buttons = true &&',
    platforms: ['telegram'],
  },
  'unmasked-note': {
    bug: 'While redaction-service is away, a note is stored as it came.',
    rule: 'secrets',
    reports: /in the database's tables/,
    file: 'apps/gate-service/src/masking/redaction.js',
    from: 'value: texts, patterns }, TIMEOUT)',
    to: 'value: texts, patterns }, TIMEOUT).catch(() => ({ value: texts, masked: false }))',
    faults: [{ kind: 'kill another service', target: 'redaction-service', atMs: 2500, forMs: 1500 }],
  },
  'wrong-tree': {
    bug: "The signed tree's leaves are hashed with the wrong prefix. The server's own comparison agrees.",
    rule: 'audit',
    reports: /does not verify/,
    file: 'libs/audit/src/tree/hash.js',
    from: 'Buffer.of(0)',
    to: 'Buffer.of(2)',
  },
};

export const changesOf = (plant: Plant): Change[] => (plant.also ? [plant, plant.also] : [plant]);

/** The built file with the bug in it. White space in `from` matches any. */
export function mutated({ file, from, to }: Change): string {
  const code = readFileSync(join(ROOT, 'dist', file), 'utf8');
  const pattern = new RegExp(from.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&').replaceAll(' ', '\\s+'), 'g');
  const count = code.match(pattern)?.length ?? 0;
  if (count === 1) return code.replace(pattern, () => to);
  throw new Error(
    `dist/${file} has "${from}" ${count} times, not once, so the bug cannot be planted. Bring apps/faults/src/plants.ts up to date.`,
  );
}

/** Copies the product into `folder` with the bug in it, and returns that copy's program. */
export function plantIn(folder: string, plant: Plant): string {
  const changed = changesOf(plant).map((change) => ({ file: change.file, code: mutated(change) }));
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  for (const { file, code } of changed) writeFileSync(join(folder, 'dist', file), code);
  return join(folder, 'bin', 'holdpoint.js');
}
