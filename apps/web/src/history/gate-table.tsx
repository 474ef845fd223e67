import type { Gate } from '@holdpoint/client';
import { approversOf, nameOf } from '@holdpoint/console';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { gatePath } from '../api/client';
import type { Pages } from '../api/queries';
import { Flags, KindIcon, StatusChip, Summary, TaskLink } from '../gate/badges';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Countdown, Moment } from '../ui/time';
import { VERDICTS } from './filters';

const ask = (gate: Gate) => (
  <Link href={gatePath(gate)} className="gate-link">
    <KindIcon gate={gate} />
    <Summary gate={gate} />
  </Link>
);
const due = (gate: Gate) => (
  <span className="meta">
    <Flags gate={gate} />
    <Countdown deadline={gate.deadline} />
  </span>
);

/** Every voter, also where the gate did not end as they voted. */
function deciders(gate: Gate) {
  const [{ decision }, approvers] = [gate, approversOf(gate).join(', ')];
  if (decision?.verdict === 'approve') return <Text of={approvers} />;
  const parts = [decision && nameOf(decision.by), approvers && `(voted for by ${approvers})`].filter(Boolean);
  return parts.length > 0 && <Text of={parts.join(' ')} />;
}

const COLUMNS = {
  Ask: ask,
  Status: (gate: Gate) => <StatusChip gate={gate} />,
  Verdict: ({ decision }: Gate) => decision && VERDICTS[decision.verdict],
  'Decided by': deciders,
  Task: ({ task }: Gate) => <TaskLink task={task} />,
  Agent: ({ agent }: Gate) => agent,
  Asked: ({ requestedAt }: Gate) => <Moment time={requestedAt} />,
};

export function GateTable({ of, isBrief, empty }: { of: Pages<Gate>; isBrief?: boolean; empty: ReactNode }) {
  return <Table of={of} columns={isBrief ? { Ask: ask, Waiting: due } : COLUMNS} empty={empty} />;
}
