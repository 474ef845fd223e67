import type { Gate } from '@holdpoint/client';
import { nameOf, taskName } from '@holdpoint/console';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { gatePath } from '../api/client';
import type { Pages } from '../api/queries';
import { Flags, KindIcon, StatusChip, Summary } from '../gate/marks';
import { Table } from '../ui/table';
import { Spans, Text } from '../ui/text';
import { Countdown, Moment } from '../ui/time';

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

const COLUMNS = {
  Ask: ask,
  Status: ({ status }: Gate) => <StatusChip status={status} />,
  'Decided by': ({ decision }: Gate) => decision && <Text of={nameOf(decision.by)} />,
  Task: ({ task }: Gate) => (
    <Link href={`/tasks/${task.id}`}>
      <Spans of={taskName(task)} />
    </Link>
  ),
  Agent: ({ agent }: Gate) => agent,
  Asked: ({ requestedAt }: Gate) => <Moment time={requestedAt} />,
};

export function GateTable({ of, isBrief, empty }: { of: Pages<Gate>; isBrief?: boolean; empty: ReactNode }) {
  return (
    <Table
      of={of}
      keyOf={({ id }) => id}
      columns={isBrief ? { Ask: ask, Waiting: due } : COLUMNS}
      empty={empty}
    />
  );
}
