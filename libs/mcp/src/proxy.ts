import type { Readable, Writable } from 'node:stream';
import type { AskOptions, Holdpoint } from '@holdpoint/client';
import {
  canonicalJson,
  isJsonObject,
  type Json,
  type JsonObject,
  readJson,
  writeJson,
} from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { AskedGates } from './asked';
import { GatedCalls, type Response } from './gated-calls';
import { linesOf, writeLine } from './lines';
import { errorReply, MAX_DEPTH, screen, type ToolCall } from './screen';

export interface ProxyOptions {
  /** Unless it is given, the server's own name for itself is used. */
  name: string | undefined;
  fallbackName: string;
  waitSeconds: number;
  requestFor: (server: string) => AskOptions;
  warn: (text: string) => void;
}

interface OpenCall {
  gone: AbortController;
  /** Set once the call has gone upstream. */
  respond?: (response: Response | null) => void;
}

/** Carries lines between a client and a server, and turns tool calls aside to their gates. */
export class Proxy {
  private readonly gates: AskedGates;
  private readonly calls: GatedCalls;
  private readonly open = new Map<string, OpenCall>();
  private readonly working = new Set<Promise<void>>();
  private name: string | undefined;
  private initializeKey: string | undefined;
  private isClosed = false;

  constructor(
    holdpoint: Holdpoint,
    private readonly client: Writable,
    private readonly upstream: Writable,
    private readonly options: ProxyOptions,
  ) {
    this.name = options.name;
    const ends = {
      toClient: (line: Buffer | string) => writeLine(client, line),
      callUpstream: (call: ToolCall) => this.callUpstream(call),
    };
    this.gates = new AskedGates(holdpoint);
    this.calls = new GatedCalls(holdpoint, this.gates, ends, options.waitSeconds);
  }

  async readClient(input: Readable): Promise<void> {
    for await (const bytes of linesOf(input)) {
      const line = bytes.toString();
      if (this.isClosed) return;
      if (!line.trim()) continue;
      const screened = screen(line);
      if (screened.type === 'call') this.gate(screened.call);
      else if (screened.type === 'refused') await this.refuse(screened.why, screened.reply);
      else {
        screened.messages.forEach((message) => this.notice(message));
        // Not awaited: behind a server that does not read, we must still see a cancellation, or the client go.
        void writeLine(this.upstream, screened.line);
      }
    }
  }

  async readUpstream(output: Readable): Promise<void> {
    for await (const line of linesOf(output)) {
      const message = this.open.size > 0 || this.initializeKey ? responseIn(line) : null;
      const key = message && canonicalJson(message.id);
      if (message && key === this.initializeKey) this.learnName(message.result);
      const respond = key ? this.open.get(key)?.respond : undefined;
      if (message && respond) respond({ message, line });
      else await writeLine(this.client, line);
    }
  }

  /** From now on no call goes upstream. Those that are there may still be answered. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const { gone, respond } of this.open.values()) if (!respond) gone.abort();
    await this.gates.withdrawAll();
  }

  /** Once the server has gone. Resolves when every known outcome is reported. */
  async drain(): Promise<void> {
    for (const { gone, respond } of this.open.values()) {
      gone.abort();
      respond?.(null);
    }
    await Promise.all(this.working);
  }

  private gate(call: ToolCall): void {
    const key = canonicalJson(call.id);
    if (this.open.has(key)) {
      const why = 'A tool call with this id is still open.';
      return void this.refuse(why, writeJson(errorReply(call.id, ErrorCode.InvalidRequest, why)));
    }
    const open: OpenCall = { gone: new AbortController() };
    this.open.set(key, open);
    // Fixed by the first call, so that a retry still finds its gate.
    const server = (this.name ??= this.options.fallbackName);
    const work = this.calls
      .handle(call, server, this.options.requestFor(server), open.gone.signal)
      .finally(() => {
        if (this.open.get(key) === open) this.open.delete(key);
        this.working.delete(work);
      });
    this.working.add(work);
  }

  private callUpstream({ id, line }: ToolCall): Promise<Response | null> {
    const key = canonicalJson(id);
    return new Promise((resolve) => {
      this.open.get(key)!.respond = (response) => {
        this.open.delete(key);
        resolve(response);
      };
      void writeLine(this.upstream, line);
    });
  }

  /** A cancellation is passed on like any message. A server ignores one for a request that it never saw. */
  private notice({ id, method, params }: JsonObject): void {
    if (method === 'initialize') this.initializeKey = canonicalJson(id);
    if (method !== 'notifications/cancelled' || !isJsonObject(params)) return;
    const open = this.open.get(canonicalJson(params.requestId));
    open?.gone.abort();
    open?.respond?.(null);
  }

  private learnName(result: Json | undefined): void {
    this.initializeKey = undefined;
    const name = isJsonObject(result) && isJsonObject(result.serverInfo) && result.serverInfo.name;
    if (typeof name === 'string' && name) this.name ??= name;
  }

  private async refuse(why: string, reply: string | null): Promise<void> {
    this.options.warn(`A message from the client was not passed on. ${why}`);
    if (reply) await writeLine(this.client, reply);
  }
}

function responseIn(line: Buffer): JsonObject | null {
  try {
    const message = readJson(line.toString(), MAX_DEPTH);
    return isJsonObject(message) && 'id' in message && !('method' in message) ? message : null;
  } catch {
    return null;
  }
}
