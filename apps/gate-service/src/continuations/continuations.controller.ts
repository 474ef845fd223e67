import { CONTINUATION_LIMITS, type ContinuationChunks, LIMITS, ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Controller } from '@nestjs/common';
import type { Caller } from '../callers';
import { Changes } from '../changes';
import { notFound } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Runs } from './runs';
import { type Row, viewOf } from './table';

/** Stands behind a lost wake. The sweep of the log knows nothing of chunks. */
const LOOK_AGAIN_MS = 2000;

@Controller()
export class ContinuationsController {
  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
    private readonly runs: Runs,
  ) {}

  @Route('findContinuation')
  find(@Input() { caller, params }: Call<'findContinuation'>): Answered<'findContinuation'> {
    return this.runs.find(caller, params.id);
  }

  @Route('runContinuation')
  run(@Input() { caller, params, body }: Call<'runContinuation'>): Answered<'runContinuation'> {
    return this.runs.start(caller, params.id, body);
  }

  @Route('appendChunks')
  append(@Input() { caller, params, body }: Call<'appendChunks'>): Answered<'appendChunks'> {
    return this.runs.append(caller, params.id, body);
  }

  @Route('readChunks')
  read(
    @Input() { caller, params, query, signal, ifStillAdmitted }: Call<'readChunks'>,
  ): Answered<'readChunks'> {
    const look = async () => {
      const value = await this.page(caller, params.id, query.after);
      const hasEnded = ['finished', 'failed'].includes(value.continuation.status);
      return { value, isDone: hasEnded || value.chunks.length > 0, dueInMs: LOOK_AGAIN_MS };
    };
    return this.changes
      .watching(caller.workspace, params.id, signal, (watch) => watch.until(query.wait ?? 0, look))
      .then(ifStillAdmitted);
  }

  /** One statement, so that the chunks and the status are of the same moment. */
  private async page({ workspace, name }: Caller, id: string, after: number): Promise<ContinuationChunks> {
    const [row] = await this.database.query<Row & { is_gone: boolean | null; chunks: string[] }>(
      `SELECT *, is_dropped OR kept_until <= now() AS is_gone, ARRAY(
         SELECT sealed FROM (
           SELECT number, sealed, sum(octet_length(sealed)) OVER (ORDER BY number) AS total FROM gate.chunks
           WHERE workspace = $1 AND continuation = $2 AND number > $4::int AND number <= $4::int + $5::int
         ) page WHERE total <= $6 ORDER BY number) AS chunks
       FROM gate.continuations WHERE workspace = $1 AND id = $2 AND agent = $3`,
      [workspace, id, name, after, CONTINUATION_LIMITS.chunksInRequest, LIMITS.bodyBytes],
    );
    if (!row) throw notFound('continuation');
    if (row.is_gone)
      throw new ProblemError(
        'erased',
        "This continuation's chunks are no longer kept. Use your own saved history.",
      );
    if (after > row.chunk_count)
      throw new ProblemError(
        'invalid_request',
        `\`after\` must be at most ${row.chunk_count}, the chunks so far.`,
      );
    return { continuation: viewOf(row), chunks: row.chunks };
  }
}
