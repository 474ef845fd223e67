// What stands for a gate and its task, in a list and on its own page.
import type { Gate, Task } from '@holdpoint/client';
import { taskName } from '@holdpoint/console';
import { Link } from 'wouter';
import { Icon } from '../ui/icon';
import { Chip } from '../ui/parts';
import { Spans } from '../ui/text';
import { KINDS, statusOf, summaryOf } from './words';

export function KindIcon({ gate }: { gate: Gate }) {
  return (
    <span
      className={`kind ${gate.risk.level === 'danger' ? 'tone-bad' : 'tone-plain'}`}
      title={KINDS[gate.kind]}
    >
      <Icon name={gate.kind} />
    </span>
  );
}

export function Summary({ gate }: { gate: Gate }) {
  return (
    <span className="summary">
      <Spans of={summaryOf(gate)} />
    </span>
  );
}

export function StatusChip({ gate }: { gate: Gate }) {
  const [name, tone] = statusOf(gate);
  return <Chip tone={tone}>{name}</Chip>;
}

export function Flags({ gate }: { gate: Gate }) {
  const { risk, safetyHold, awaiting, approval, status } = gate;
  const isRunning = status === 'pending' && safetyHold?.enforcement === 'soft';
  return (
    <>
      {risk.level === 'danger' && <Chip tone="bad">Danger</Chip>}
      {risk.level === 'read_only' && <Chip tone="good">Reads only</Chip>}
      {safetyHold && <Chip tone="bad">{isRunning ? 'Still running' : 'Safety hold'}</Chip>}
      {gate.stuck && <Chip tone="bad">Stuck</Chip>}
      {status === 'pending' && gate.terminal?.mayAnswer && <Chip>Also at the terminal</Chip>}
      {awaiting === 'model' && <Chip>With a model</Chip>}
      {status === 'pending' && approval.quorum > 1 && (
        <Chip tone="warning">
          {approval.votes.length} of {approval.quorum} approvals
        </Chip>
      )}
    </>
  );
}

export function TaskLink({ task, columns }: { task: Gate['task'] | Task; columns?: number }) {
  return (
    <Link href={`/tasks/${task.id}`}>
      <Spans of={taskName(task, columns)} />
    </Link>
  );
}
