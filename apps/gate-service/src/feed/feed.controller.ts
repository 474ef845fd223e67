import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { isDeepStrictEqual } from 'node:util';
import { type FeedQuery, ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { type LogRange, readHeads, readLog, TOMBSTONE } from '@holdpoint/event-log';
import { Logger } from '@holdpoint/service';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authenticator, type Caller, hasRole, meOf, visibleAgents } from '../callers';
import { Changes, type Watch } from '../changes';
import { type Call, credentialOf, Input, Route } from '../http';
import { escaped } from '../store';

const HEARTBEAT_MS = 15_000;
const STALLED_READER_MS = 60_000;
const EVENTS_AT_ONCE = 500;

/** Server-sent events, read from the log itself, so that resuming at any position misses nothing. */
@Controller()
export class FeedController {
  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
    private readonly authenticator: Authenticator,
    private readonly logger: Logger,
  ) {}

  @Route('followEvents')
  async follow(@Input() { caller, query, signal }: Call<'followEvents'>, @Res() reply: FastifyReply) {
    const lastId = reply.request.headers['last-event-id'];
    const head = await this.head(caller);
    const after = lastId ? Number(/^\d{1,15}$/.exec(String(lastId))?.[0]) : (query.after ?? head);
    if (!(after <= head)) {
      throw new ProblemError(
        'invalid_request',
        `after and Last-Event-ID must be a position up to ${head}, where the log ends.`,
      );
    }

    reply.hijack();
    const out = reply.raw.writeHead(200, {
      'content-type': 'text/event-stream; charset=utf-8',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    // Asked again before each read. Any change to the caller's rights ends the feed, which is how a page learns of it.
    const identify = async () => {
      const now = await this.authenticator.readmit(credentialOf(reply.request), caller);
      return isDeepStrictEqual(meOf(now), meOf(caller)) ? now : undefined;
    };
    try {
      await this.changes.watching(caller.workspace, null, signal, (watch) =>
        this.pump(out, watch, identify, query, after),
      );
      out.end();
    } catch (error) {
      // The client resumes by position, and is then told what is wrong.
      const isExpected = error instanceof ProblemError || (error as Error).name === 'AbortError';
      if (!isExpected) this.logger.warn({ err: error }, 'A feed ended');
      out.destroy();
    }
  }

  private async pump(
    out: ServerResponse,
    watch: Watch,
    identify: () => Promise<Caller | undefined>,
    query: FeedQuery,
    after: number,
  ) {
    for (let beatAtMs = 0; !watch.isEnded;) {
      if (performance.now() >= beatAtMs) {
        await send(out, `event: position\nid: ${after}\ndata: ${after}\n\n`);
        beatAtMs = performance.now() + HEARTBEAT_MS;
      }
      const caller = await identify();
      if (!caller) return;
      const head = await this.head(caller);
      const range = { ...filterOf(caller, query), after, before: head + 1, limit: EVENTS_AT_ONCE };
      const events = head > after ? await readLog(this.database, caller.workspace, range) : [];
      const shown = events.filter(({ type }) => type !== TOMBSTONE);
      if (shown.length > 0)
        await send(out, shown.map(({ position, body }) => `id: ${position}\ndata: ${body}\n\n`).join(''));
      after = events.at(-1)?.position ?? head;
      if (after === head) await watch.sleep(beatAtMs - performance.now());
    }
  }

  private async head({ workspace }: Caller): Promise<number> {
    return (await readHeads(this.database, workspace)).get(workspace) ?? 0;
  }
}

/** Only an auditor sees events about access and policy. */
function filterOf(caller: Caller, { agent, taskId }: FeedQuery): Pick<LogRange, 'agents' | 'task'> {
  const visible = visibleAgents(caller);
  const task = taskId === undefined ? undefined : escaped(taskId);
  if (agent !== undefined)
    return { task, agents: !visible || visible.includes(agent) ? [escaped(agent)] : [] };
  return { task, agents: visible ?? (hasRole(caller, 'auditor') ? undefined : 'any') };
}

async function send(out: ServerResponse, text: string): Promise<void> {
  if (!out.write(text) && !out.destroyed)
    await once(out, 'drain', { signal: AbortSignal.timeout(STALLED_READER_MS) });
}
