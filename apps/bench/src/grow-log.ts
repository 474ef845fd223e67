// Fills a log quickly, by copying in SQL the events of one real task.
import { type Ask, streamName } from '@holdpoint/contracts';
import type { Installation } from './installation';

const COPIES_AT_ONCE = 1000;

// $1 is the task, $2 the size of the log, $3 the number of copies and $4 the events in each.
const COPY_TASK = `
  INSERT INTO gate.events (workspace, position, stream, version, type, agent, task, body)
  SELECT workspace, place, split_part(stream, '-', 1) || '-' || new_subject, version, type, agent, new_task,
    replace(replace(replace(replace(replace(whole, 'run-42', 'run-42' || start), subject, new_subject), task, new_task), id, gen_random_uuid()::text),
      format('"position":"%s"', position), format('"position":"%s"', place))
  FROM generate_series(0, $3::int - 1) AS copy,
    (SELECT *, row_number() OVER (ORDER BY position) AS nth, split_part(stream, '-', 2) AS subject, whole::json ->> 'id' AS id
     FROM gate.events, gate.whole(body) AS whole WHERE workspace = 'default' AND task = $1) AS original,
    LATERAL (SELECT $2::int + copy * $4::int AS start) AS block,
    LATERAL (SELECT start + nth AS place, left(md5(subject || start), 24) AS new_subject, left(md5(task || start), 24) AS new_task) AS fresh
  ORDER BY place`;

const fresh = (id: string) => `left(md5(${id} || start), 24)`;
const COPIES =
  'generate_series(0, $3::int - 1) AS copy, LATERAL (SELECT $2::int + copy * $4::int AS start) AS block';
const placeOf = (row: string) =>
  `start + (SELECT count(*) FROM gate.events WHERE workspace = 'default' AND task = $1 AND position <= ${row}.position)`;

// The same copies in the read tables.
const COPY_ROWS = `
  WITH tasks AS (
    INSERT INTO gate.tasks
    SELECT made.* FROM ${COPIES}, gate.tasks t, json_populate_record(t, json_build_object(
      'id', ${fresh('t.id')}, 'key', t.key || start, 'position', ${placeOf('t')}, 'state', replace(t.state, t.id, ${fresh('t.id')}))) made
    WHERE t.workspace = 'default' AND t.id = $1)
  INSERT INTO gate.gates
  SELECT made.* FROM ${COPIES}, gate.gates g, json_populate_record(g, json_build_object(
    'id', ${fresh('g.id')}, 'task', ${fresh('g.task')}, 'position', ${placeOf('g')})) made
  WHERE g.workspace = 'default' AND g.task = $1`;

/** A task of ten calls: a person approves half and policy allows the rest, and each is claimed and completed. */
export async function runOneTask(installation: Installation, topic = 'login'): Promise<string> {
  const { admin, credentials } = installation;
  const agent = installation.clientOf(credentials.agentToken);
  await admin.savePolicy('default', {
    interactive: { default: 'manual', rules: [{ tool: 'Read', ruling: 'allow' }] },
  });
  const task = await agent.startTask({ key: `${topic}-run-42`, title: `Fix the ${topic} page` });
  const context = { cwd: '/srv/app' };
  for (let call = 0; call < 10; call++) {
    const ask: Ask =
      call % 2
        ? { kind: 'tool', name: 'Read', args: { file_path: `/srv/app/src/${topic}.ts` }, context }
        : { kind: 'tool', name: 'Bash', args: { command: `npm test -- ${topic}` }, context };
    const { id, status } = await agent.openGate({ task: { key: task.key }, callId: `call-${call}`, ask });
    if (status === 'pending') await admin.decideGate(id, { verdict: 'approve' });
    await agent.claimGate(id, { claimKey: `a-claim-key-for-${id}`, ask });
    await agent.reportOutcome(id, { result: 'succeeded' });
  }
  return task.id;
}

/** Repeats the task, under new ids, until the log has at least `events`. Resolves to its size. */
export function growLog(installation: Installation, taskId: string, events: number): Promise<number> {
  return installation.withServers(async ({ database, broker }) => {
    const { rows } = await database.query<{ size: number; each: number }>(
      'SELECT position::int AS size, (SELECT count(*)::int FROM gate.events WHERE workspace = name AND task = $1) AS each FROM gate.workspaces',
      [taskId],
    );
    const { size: first, each } = rows[0]!;
    const last = first + Math.ceil((events - first) / each) * each;
    await database.query('BEGIN');
    for (let size = first; size < last; size += COPIES_AT_ONCE * each)
      for (const copy of [COPY_TASK, COPY_ROWS])
        await database.query(copy, [taskId, size, Math.min(COPIES_AT_ONCE, (last - size) / each), each]);
    await database.query('UPDATE gate.workspaces SET position = $1', [last]);
    await database.query('ANALYZE gate.events, gate.gates, gate.tasks');
    await database.query('COMMIT');
    // Spares the relay and the consumers the copies, which in a real log they would have dealt with long before.
    await broker.streams.purge(streamName('default'), { seq: last + 1 });
    return last;
  });
}
