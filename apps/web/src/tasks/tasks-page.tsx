import type { Task } from '@holdpoint/client';
import { count } from '@holdpoint/console';
import { useState } from 'react';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { useStore } from '../api/store';
import { TaskLink } from '../gate/badges';
import { Toggle } from '../gate/block';
import { pending } from '../inbox/pending';
import { Chip, Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Ago } from '../ui/time';

const VIEWS = { All: undefined, Active: 'active', Stopped: 'stopped', Ended: 'ended' } as const;
type View = keyof typeof VIEWS;

export function TaskState({ task }: { task: Task }) {
  const { gates } = useStore(pending);
  if (task.status === 'stopped') return <Chip tone="bad">Stopped</Chip>;
  if (task.status === 'ended') return <Chip>Ended</Chip>;
  const waiting = task.turn?.gates.filter(({ id }) => gates?.has(id)).length ?? 0;
  if (waiting > 0) return <Chip tone="warning">Waits on {count(waiting, 'gate')}</Chip>;
  return <Chip tone="good">Active</Chip>;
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
        columns={{
          Task: (task) => <TaskLink task={task} columns={70} />,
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
