import type {
  AgentPolicy,
  Ask,
  Delegation,
  Effect,
  Impact,
  Inspection,
  Labels,
  OwnCheck,
  PlanMode,
  Ruling,
  SafetyHold,
  WorkspaceRules,
} from '@holdpoint/contracts';

/** One ask, and every fact about it that policy may use. */
export interface Call {
  /** Raw, or masked when open gates are judged again after a save. */
  ask: Ask;
  inspection: Inspection;
  agent: string;
  task: { key: string; title: string | null; owner: string; unattended: boolean; mode?: PlanMode | null };
  labels: Labels;
  impacts: Impact[];
  delegation: Delegation | null;
  safetyHold: SafetyHold | null;
  /** When it was asked, by the database's clock. */
  now: string;
  ownCheck?: OwnCheck;
}

/** What the runner had said, as far as it changed the ruling. */
export const ownCheckIn = ({ cause, outcome }: Pick<Ruling, 'cause' | 'outcome'>): OwnCheck | undefined =>
  cause !== 'own_check' ? undefined : outcome === 'deny' ? 'deny' : 'ask';

export type VersionedPolicy = AgentPolicy & {
  version: number;
  /** The newest, even for a task that is pinned. */
  workspace?: Pick<WorkspaceRules, 'version' | 'rules'>;
};

/** What a rule's `tool` and `server` are compared with. */
export interface Target {
  tool: string;
  server: string | null;
}

/** Null for the kinds of ask that policy does not rule on. */
export function targetOf(ask: Ask): Target | null {
  if (ask.kind === 'tool') return { tool: ask.name, server: ask.server ?? null };
  if (ask.kind === 'workflow') return { tool: `${ask.workflow}/${ask.step}`, server: null };
  return null;
}

const NOT_KEPT: Effect = { kind: 'unknown', place: '', target: '', detail: '', grantable: 'never' };

/** Never empty, so that "every effect is covered" cannot be true of nothing. */
export const effectsOf = ({ inspection: { effects } }: Call): Effect[] =>
  effects?.length ? effects : [NOT_KEPT];
