import type { Task } from '@holdpoint/client';
import { count, taskName } from '@holdpoint/console';
import { useState } from 'react';
import { Link } from 'wouter';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { useStore } from '../api/store';
import { Toggle } from '../gate/block';
import { pending } from '../inbox/pending';
import { Chip, Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Spans, Text } from '../ui/text';
import { Ago } from '../ui/time';

const VIEWS = { All: undefined, Active: 'active', Stopped: 'stopped', Ended: 'ended' } as const;
type View = keyof typeof VIEWS;

export function TaskState({ task }: { task: Task }) {
  const { gates } = useStore(pending);
  if (task.status === 'stopped') return <Chip tone="bad">Stopped</Chip>;
  if (task.status === 'ended') return <Chip>Ended</Chip>;
  const waiting = task.turn?.gates.filter(({ id }) => gates?.has(id)).length ?? 0;
  return waiting > 0 ? (
    <Chip tone="warning">Waits on {count(waiting, 'gate')}</Chip>
  ) : (
    <Chip tone="good">Active</Chip>
  );
}

export function TasksPage() {
  const [view, setView] = useState<View>('All');
  const tasks = usePages(['tasks', view], (cursor) => client.listTasks({ status: VIEWS[view], cursor }));
  return (
    <div className="page stack">
      <PageHead title="Tasks" about="Each is one run or conversation of an agent.">
        <Toggle label="Which tasks" of={Object.keys(VIEWS) as View[]} value={view} set={setView} />
      </PageHead>
      <Table
        of={tasks}
        keyOf={({ id }) => id}
        columns={{
          Task: (task) => (
            <Link href={`/tasks/${task.id}`}>
              <Spans of={taskName(task, 70)} />
            </Link>
          ),
          State: (task) => <TaskState task={task} />,
          Agent: ({ agent }) => agent,
          Owner: ({ owner }) => <Text of={owner} />,
          Started: ({ startedAt }) => <Ago time={startedAt} />,
        }}
        empty={
          <Empty icon="workflow" title={view === 'All' ? 'No tasks yet' : `No task is ${VIEWS[view]}`}>
            <p>A task starts with an agent's first request.</p>
          </Empty>
        }
      />
    </div>
  );
}
