import { Database } from '@holdpoint/database';
import { Controller } from '@nestjs/common';
import { Changes } from '../changes';
import { type Answered, type Call, Input, Route } from '../http';
import { Runs } from './runs';
import { readChunks } from './table';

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
      const value = await readChunks(this.database, caller, params.id, query.after);
      const hasEnded = ['finished', 'failed'].includes(value.continuation.status);
      return { value, isDone: hasEnded || value.chunks.length > 0, dueInMs: LOOK_AGAIN_MS };
    };
    return this.changes
      .watching(caller.workspace, params.id, signal, (watch) => watch.until(query.wait ?? 0, look))
      .then(ifStillAdmitted);
  }
}
