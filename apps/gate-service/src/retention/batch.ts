// One commit of a pruning.
import {
  type Gate,
  type LoggedEvent,
  PRUNING,
  type Pruning,
  rangesText,
  readOwnJson,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { pruneNamed } from '@holdpoint/event-log';
import { lastingGrantIdsIn, SYSTEM } from '@holdpoint/gate';
import { dropContinuations } from '../continuations';
import { dropGatesAndTasks, gateIdOfStream } from '../gates';
import { endGrants, grantUses } from '../grants';
import { dropUnusedImages } from '../images';
import { dropLimitUses } from '../limits';
import { dropFromSearch } from '../search';
import type { UnitOfWork } from '../store';
import { dropMessages } from '../tasks';
import type { Piece } from './rules';
import { eventsAt } from './tasks';

/** Keeps a pruning event well below what a broker takes. Only a very long task's own events come to more. */
const POSITIONS_IN_EVENT = 2500;

export interface Batch {
  pieces: Piece[];
  /** Each event's exact text, in the log's order. */
  events: { position: number; body: string }[];
  gateIds: string[];
  taskIds: string[];
  givenGrantIds: string[];
  usedGrantIds: string[];
  visuals: Pick<Gate, 'ask' | 'agent'>[];
  limitUses: LoggedEvent<'holdpoint.limit.used.v1'>[];
}

const positionsOf = (pieces: readonly Piece[]): number[] =>
  pieces.flatMap(({ rows }) => rows.map(({ position }) => position));

/** Reads what the pieces hold, with no lock. */
export async function readBatch(sql: Sql, workspace: string, pieces: Piece[]): Promise<Batch> {
  const taskIds = pieces.flatMap(({ taskId, isLast }) => (isLast ? taskId : []));
  const batch: Batch = {
    ...{ pieces, taskIds, events: [], gateIds: [] },
    ...{ givenGrantIds: [], usedGrantIds: [], visuals: [], limitUses: [] },
  };
  const rows = pieces.flatMap((piece) => piece.rows).sort((one, other) => one.position - other.position);
  for await (const { position, type, stream, body } of eventsAt(sql, workspace, rows)) {
    batch.events.push({ position, body });
    if (type === 'holdpoint.limit.used.v1') batch.limitUses.push(readOwnJson(body));
    if (type === 'holdpoint.lasting-grant.given.v1')
      batch.givenGrantIds.push(...lastingGrantIdsIn(readOwnJson(body)));
    if (type !== 'holdpoint.gate.requested.v1') continue;
    const request = readOwnJson<LoggedEvent<typeof type>>(body);
    batch.gateIds.push(gateIdOfStream(stream));
    batch.usedGrantIds.push(...lastingGrantIdsIn(request));
    if (request.data.ask.kind === 'visual') batch.visuals.push(request.data);
  }
  return batch;
}

/** False if an erasure or another pruning has taken any of its events since it was read. */
export async function isIntact({ sql, workspace }: UnitOfWork, { pieces }: Batch): Promise<boolean> {
  const positions = positionsOf(pieces);
  const [left] = await sql.query<{ count: number }>(
    'SELECT count(task)::int FROM gate.events WHERE workspace = $1 AND position = ANY($2)',
    [workspace, positions],
  );
  return left!.count === positions.length;
}

type Terms = Pick<Pruning, 'by' | 'via' | 'account' | 'before' | 'archive'>;

/** Logs the pruning, and removes the events and all that the tables have of them. */
export async function removeBatch(unit: UnitOfWork, batch: Batch, terms: Terms): Promise<void> {
  const { gateIds, taskIds, givenGrantIds } = batch;
  // A live one would have kept its task.
  for (const id of givenGrantIds) await endGrants(unit, SYSTEM, 'lapsed', { id });
  const usedGrants = await grantUses(unit, batch.usedGrantIds);

  const positions = positionsOf(batch.pieces);
  for (let start = 0; start < positions.length; start += POSITIONS_IN_EVENT) {
    const named = positions.slice(start, start + POSITIONS_IN_EVENT).sort((one, other) => one - other);
    const isLast = start + POSITIONS_IN_EVENT >= positions.length;
    await unit.record(PRUNING, unit.workspace, {
      ...terms,
      positions: rangesText(named),
      ...(isLast
        ? { gateIds, taskIds, endedGrantIds: givenGrantIds, usedGrants }
        : { gateIds: [], taskIds: [], endedGrantIds: [], usedGrants: [] }),
    });
    await unit.flush();
    await pruneNamed(unit.sql, unit.workspace, unit.position);
  }

  await dropGatesAndTasks(unit, gateIds, taskIds);
  await dropFromSearch(unit.sql, unit.workspace, positions);
  await dropMessages(unit, taskIds);
  await dropContinuations(unit, taskIds);
  await dropLimitUses(unit, batch.limitUses);
  await dropUnusedImages(unit, batch.visuals);
}
