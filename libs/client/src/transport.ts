import type { Problem, RouteName, Routes } from '@holdpoint/contracts';
import { isJsonObject, readOwnJson, writeJson } from '@holdpoint/contracts/json';
import { ApiError, UnexpectedResponseError, UnreachableError } from './errors';
import { type HoldpointOptions, tokenFrom, urlFrom } from './settings';
import { Watchdog } from './time';
import { traceHeaders } from './trace-context';

/** A method and a path. The compiler checks each one against the server's own table. */
export type Endpoint = Routes[RouteName]['at'];

interface RequestParts {
  /** The values of the path's parameters, in order. */
  path?: string[];
  query?: object;
  /** Sent as JSON, unless it is a blob. */
  body?: object;
  waitSeconds?: number;
  messagesAfter?: string;
  /** Added to the time-out, for a request that may be much work. */
  workSeconds?: number;
  signal?: AbortSignal;
}

type Streamed = { type: string; what?: string; silenceSeconds?: number };

/** What a proxy in front of Holdpoint answers while Holdpoint is away. */
const GATEWAY_STATUSES = [408, 429, 502, 503, 504];
const NETWORK_REASONS: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  UND_ERR_SOCKET: 'the connection was cut',
  ENOTFOUND: 'its host name is not known',
};

/** One HTTP exchange: exact JSON both ways, a time-out, and every failure as one of our errors. */
export class Transport {
  readonly url: string;
  private readonly timeoutSeconds: number;
  // Private at run time too, so that logging a client never prints its token.
  readonly #token: string;
  readonly #headers: HoldpointOptions['headers'];
  readonly #fetch: HoldpointOptions['fetch'];

  constructor(options: HoldpointOptions) {
    this.url = urlFrom(options);
    this.timeoutSeconds = options.requestTimeoutSeconds ?? 15;
    this.#token = tokenFrom(options);
    this.#headers = options.headers;
    this.#fetch = options.fetch;
  }

  async send<T>(endpoint: Endpoint, parts: RequestParts = {}): Promise<T> {
    const watchdog = new Watchdog(parts.signal);
    watchdog.arm(this.timeoutSeconds + Math.min(parts.waitSeconds ?? 0, 60) + (parts.workSeconds ?? 0));
    try {
      const response = await this.open(endpoint, { ...parts, signal: watchdog.signal }, 'application/json');
      if (response.status === 204) return undefined as T;
      const answer = await this.objectIn(response);
      if (!answer) throw new UnexpectedResponseError(this.url, response.status, 'something that is not JSON');
      return answer as T;
    } catch (error) {
      parts.signal?.throwIfAborted();
      throw error;
    } finally {
      watchdog.release();
    }
  }

  /** The body, in chunks that are read only as fast as they are taken. `what` names it for an error. */
  async *stream(
    endpoint: Endpoint,
    parts: RequestParts,
    { type, what = type, silenceSeconds = this.timeoutSeconds }: Streamed,
  ): AsyncGenerator<Uint8Array> {
    const watchdog = new Watchdog(parts.signal);
    let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
    try {
      watchdog.arm(this.timeoutSeconds);
      const response = await this.open(endpoint, { ...parts, signal: watchdog.signal }, type);
      reader = response.body?.getReader();
      if (!reader || !response.headers.get('content-type')?.startsWith(type))
        throw new UnexpectedResponseError(this.url, response.status, `something that is not ${what}`);
      for (;;) {
        // Armed only while reading, so that neither a long body nor a slow consumer is taken for a dead link.
        watchdog.arm(silenceSeconds);
        const { done, value } = await reader.read().catch(this.unreachable);
        watchdog.disarm();
        if (done) return;
        yield value;
      }
    } catch (error) {
      parts.signal?.throwIfAborted();
      throw error;
    } finally {
      watchdog.release();
      await reader?.cancel().catch(() => undefined);
    }
  }

  /** A successful response whose body is still to be read. */
  private async open(endpoint: Endpoint, parts: RequestParts, accept: string): Promise<Response> {
    const [method, template = ''] = endpoint.split(' ');
    // Not `Headers`, which loads all of Node's fetch even when another one is given.
    const headers = Object.fromEntries(
      Object.entries(this.#headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]),
    );
    if (!headers.traceparent) Object.assign(headers, traceHeaders());
    headers.accept = accept;
    headers.authorization = `Bearer ${this.#token}`;
    const body = parts.body instanceof Blob ? parts.body : parts.body && writeJson(parts.body);
    if (typeof body === 'string') headers['content-type'] = 'application/json';
    const response = await (this.#fetch ?? fetch)(this.url + pathOf(template, parts) + queryOf(parts), {
      method,
      headers,
      body,
      // A redirect would carry raw arguments to wherever it points.
      redirect: 'manual',
      signal: parts.signal,
    }).catch(this.unreachable);
    if (response.ok) return response;
    throw await this.failureOf(response);
  }

  private readonly unreachable = (cause: unknown): never => {
    throw new UnreachableError(this.url, reasonOf(cause), null, { cause });
  };

  private async objectIn(response: Response): Promise<object | null> {
    const text = await response.text().catch(this.unreachable);
    try {
      const value = readOwnJson(text);
      return isJsonObject(value) ? value : null;
    } catch {
      return null;
    }
  }

  private async failureOf(response: Response): Promise<Error> {
    const { status } = response;
    const body = await this.objectIn(response);
    // A browser reports a redirect as status 0.
    if (status < 400)
      return new UnexpectedResponseError(this.url, status, 'a redirect, which is never followed');
    const retryAfterSeconds = secondsIn(response.headers.get('retry-after'));
    if (isProblem(body)) return new ApiError({ ...body, status }, retryAfterSeconds);
    if (GATEWAY_STATUSES.includes(status)) {
      return new UnreachableError(this.url, `a proxy answered ${status}`, retryAfterSeconds);
    }
    return new UnexpectedResponseError(this.url, status, `status ${status} and no problem of Holdpoint's`);
  }
}

function isProblem(body: Partial<Problem> | null): body is Problem {
  return typeof body?.code === 'string' && typeof body.detail === 'string';
}

function pathOf(template: string, { path = [] }: RequestParts): string {
  const values = [...path];
  return template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values.shift();
    // A URL drops these segments, and the request would reach another route.
    if (!value || value === '.' || value === '..') {
      throw new ApiError({
        type: 'urn:holdpoint:problem:invalid_request',
        title: 'Invalid request',
        status: 400,
        code: 'invalid_request',
        detail: `The ${name} must not be empty, "." or "..".`,
      });
    }
    return encodeURIComponent(value);
  });
}

function queryOf({ query, waitSeconds, messagesAfter }: RequestParts): string {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries<unknown>({ ...query, wait: waitSeconds, messagesAfter })) {
    for (const value of [values].flat() as (string | number | Date | null | undefined)[]) {
      if (value != null) search.append(name, value instanceof Date ? value.toISOString() : String(value));
    }
  }
  const text = search.toString();
  return text && `?${text}`;
}

/** `Retry-After` is a number of seconds or a date. */
function secondsIn(header: string | null): number | null {
  if (!header) return null;
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? null : Math.max(0, seconds);
}

interface FetchFailure {
  message?: string;
  cause?: { code?: string; message?: string };
}

function reasonOf(error: unknown): string {
  const { cause, message } = (error ?? {}) as FetchFailure;
  return NETWORK_REASONS[cause?.code ?? ''] ?? (cause?.message?.trim() || message || 'the request failed');
}

/** No connection was made, so the request cannot have taken effect. */
export function wasNeverSent(error: unknown): boolean {
  const failure = error instanceof UnreachableError ? (error.cause as FetchFailure | undefined) : undefined;
  return ['ECONNREFUSED', 'ENOTFOUND'].includes(failure?.cause?.code ?? '');
}
