import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Holdpoint } from '@holdpoint/client';
import { canonicalJson, isJsonObject, type Json, writeJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { AskedGates } from './asked';
import { GatedCalls, type Request } from './gated-calls';
import { errorReply, isResponse, tryReading } from './messages';
import { type Run, Runs } from './runs';
import type { ToolCall } from './screen';

const CONNECT_SECONDS = 2;
/** For each step of leaving. A child of the server's may hold its output open, and Holdpoint may be down. */
export const LEAVING_MS = 2000;

export interface GateOptions {
  /** The server's name. */
  name?: string;
  /** The task's key. */
  task?: string;
  label?: Record<string, string>;
  /** In seconds, as `lease` is. */
  wait: number;
  lease: number;
  warn: (text: string) => void;
}

export interface Ends extends Pick<Request, 'server' | 'notify' | 'answer'> {
  /** Sends the call to the server. What comes back must pass through `fromServer`. */
  forward(): void;
  /** Either side aborts it when the client no longer waits. */
  gone: AbortController;
  /** Keeps apart the ids of clients that share this connection. */
  scope?: string;
}

interface OpenCall {
  gone: AbortController;
  /** Set once the call has gone to the server. */
  run?: Run;
}

const keyOf = (id: Json | undefined, scope = '') => `${scope} ${canonicalJson(id)}`;

/** One client's tool calls, gates and task, over any transport. */
export class Connection {
  private readonly gates: AskedGates;
  private readonly calls: GatedCalls;
  private readonly runs = new Runs();
  private readonly open = new Map<string, OpenCall>();
  private readonly working = new Set<Promise<void>>();
  private ownTaskKey: string | undefined;
  private isClosed = false;

  constructor(
    private readonly holdpoint: Holdpoint,
    { task, label: labels, wait, lease: leaseSeconds }: GateOptions,
  ) {
    this.gates = new AskedGates(holdpoint);
    this.calls = new GatedCalls(holdpoint, this.gates, this.runs, wait, (server) => ({
      task: { key: task ?? (this.ownTaskKey ??= `mcp-${randomUUID()}`), title: `MCP: ${server}` },
      labels,
      leaseSeconds,
      connectSeconds: CONNECT_SECONDS,
    }));
  }

  gate(call: ToolCall, ends: Ends): void {
    const { gone, server, notify } = ends;
    const key = keyOf(call.id, ends.scope);
    if (this.isClosed || gone.signal.aborted) return gone.abort();
    if (this.open.has(key)) {
      const why = 'A tool call with this id is still open.';
      return ends.answer(writeJson(errorReply(call.id, ErrorCode.InvalidRequest, why)));
    }
    const open: OpenCall = { gone };
    this.open.set(key, open);
    gone.signal.addEventListener('abort', () => {
      if (this.open.get(key) !== open) return;
      this.open.delete(key);
      open.run?.end(null);
    });
    const answer = (line: string) => {
      this.open.delete(key);
      ends.answer(line);
    };
    const forward = (run: Run) => {
      open.run = run;
      ends.forward();
    };
    const work = this.calls
      .handle({ call, server, gone: gone.signal, notify, answer, forward })
      .finally(() => this.working.delete(work));
    this.working.add(work);
  }

  cancel(id: Json): void {
    this.open.get(keyOf(id))?.gone.abort();
  }

  /** Takes note of outcomes, and gives the line as the client should have it. */
  fromServer<Line extends Buffer | string>(line: Line, scope?: string): Line | string {
    const message = this.open.size > 0 || !this.runs.isEmpty ? tryReading(line) : undefined;
    if (!isJsonObject(message)) return line;
    const key = isResponse(message) ? keyOf(message.id, scope) : '';
    const run = this.open.get(key)?.run;
    if (run) this.open.delete(key);
    const noted = run ? this.runs.onResponse(run, message) : this.runs.onMessage(message);
    return noted ? writeJson(noted) : line;
  }

  /** No more calls go to the server. Those that are there may be answered until `stopServer` resolves. */
  async close(stopServer: () => Promise<unknown>): Promise<void> {
    this.isClosed = true;
    for (const { gone, run } of this.open.values()) if (!run) gone.abort();
    const withdrawing = this.gates.withdrawAll();
    await stopServer();
    for (const { gone } of this.open.values()) gone.abort();
    this.runs.giveUpAll();
    await Promise.race([Promise.all([withdrawing, ...this.working]), delay(LEAVING_MS)]);
    if (this.ownTaskKey) await this.endTask(this.ownTaskKey).catch(() => undefined);
  }

  private async endTask(key: string): Promise<void> {
    const signal = AbortSignal.timeout(LEAVING_MS);
    const [task] = (await this.holdpoint.listTasks({ key, signal })).items;
    if (task) await this.holdpoint.endTask(task.id, {}, { signal });
  }
}
