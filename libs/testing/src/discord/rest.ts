import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { CallKind, FakeRequest } from '../chat';
import type { Fault, Faults } from '../chat/faults';
import type { Files } from './channels';
import type { Clock } from './clock';
import { Refusal } from './errors';
import { openApiCheck } from './openapi';
import { RateLimits, type Reply, tooManyRequests } from './rate-limits';

export interface Call {
  /** The path's parameters, in order. */
  ids: [string, string];
  query: URLSearchParams;
  body: unknown;
  files: Files;
}

export interface Route {
  method: string;
  /** As Discord's OpenAPI file writes it. */
  path: string;
  kind?: CallKind;
  /** An interaction's routes need no bot token, and no rate limit counts them. */
  isExempt?: boolean;
  chatOf?(call: Call): string | undefined;
  /** Gives the JSON of the answer, or nothing for a 204. */
  handle(call: Call): unknown;
}

export interface RestHost {
  token: string;
  clock: Clock;
  speed: number;
  faults: Faults;
  requests: FakeRequest[];
  violations: string[];
}

/** What all routes share: the token, the rate limits, the record of calls and the faults that a test ordered. */
export class Rest {
  private readonly limits: RateLimits;
  private readonly routes;

  constructor(
    private readonly host: RestHost,
    routes: Route[],
  ) {
    this.limits = new RateLimits(host.clock, host.speed);
    this.routes = routes.map((route) => ({
      ...route,
      name: `${route.method} ${route.path}`,
      pattern: new RegExp(`^${route.method} /api/v10${route.path.replace(/\{\w+\}/g, '([^/]+)')}$`),
      check: openApiCheck(route.method, route.path),
    }));
  }

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = '', search] = request.url?.split('?') ?? [];
    const line = `${request.method} ${decodeURIComponent(path)}`;
    const content = await contentOf(await buffer(request), request.headers['content-type']);
    const route = this.routes.find(({ pattern }) => pattern.test(line));
    if (!route) return write(response, this.refuse(line, new Refusal(0, 'there is no such route')));
    if (!content) return write(response, this.refuse(line, new Refusal(50035, 'the body cannot be read')));

    const [, first = '', second = ''] = route.pattern.exec(line) ?? [];
    const call: Call = { ids: [first, second], query: new URLSearchParams(search), ...content };
    const kind = call.files.length > 0 ? 'upload' : (route.kind ?? 'other');
    const chat = route.chatOf?.(call);
    const record = { kind, method: route.name, chat, body: call.body, atMs: performance.now() };
    this.host.requests.push(record);

    const fault = this.host.faults.take(record);
    if (fault?.type === 'drop' && fault.when === 'before') return void response.destroy();
    const reply = this.replyTo(fault) ?? this.answer(route, call, request.headers.authorization);
    if (fault?.type === 'drop') return void response.destroy();
    if (fault?.type === 'hold') await fault.until;
    write(response, reply);
  }

  private replyTo(fault?: Fault): Reply | undefined {
    if (fault?.type === 'rate_limit') return tooManyRequests(fault.retryAfterSeconds);
    if (fault?.type === 'server_error') return { status: 502, body: { message: 'Bad Gateway', code: 0 } };
    return fault?.type === 'refuse' ? this.refuse('', new Refusal(50035)) : undefined;
  }

  private answer(route: Rest['routes'][number], call: Call, authorization?: string): Reply {
    if (!route.isExempt && authorization !== `Bot ${this.host.token}`)
      return { status: 401, body: { message: '401: Unauthorized', code: 0 } };
    const { headers, refusal } = route.isExempt ? {} : this.limits.admit(route.name, route.chatOf?.(call));
    if (refusal) return refusal;
    try {
      route.check(call.body);
      const body = route.handle(call);
      return { status: body === undefined ? 204 : 200, headers, body };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { headers, ...this.refuse(route.name, error) };
    }
  }

  private refuse(name: string, { status, code, message, violation }: Refusal): Reply {
    if (violation) this.host.violations.push(`${name}: ${violation}`);
    if (status === 429)
      return { ...tooManyRequests(5), body: { code, message, retry_after: 5, global: false } };
    return { status, body: { code, message } };
  }
}

async function contentOf(bytes: Buffer, type = ''): Promise<Pick<Call, 'body' | 'files'> | undefined> {
  if (bytes.length === 0) return { body: undefined, files: [] };
  try {
    if (type.startsWith('application/json')) return { body: JSON.parse(bytes.toString()), files: [] };
    const form = await new Response(new Uint8Array(bytes), { headers: { 'content-type': type } }).formData();
    const files: Files = [];
    for (let file; (file = form.get(`files[${files.length}]`)) && typeof file !== 'string';)
      files.push({ name: file.name, bytes: Buffer.from(await file.arrayBuffer()) });
    return { body: JSON.parse(form.get('payload_json') as string), files };
  } catch {
    return undefined;
  }
}

function write(response: ServerResponse, { status, headers, body }: Reply): void {
  response.writeHead(status, {
    ...headers,
    ...(body !== undefined && { 'content-type': 'application/json' }),
  });
  response.end(JSON.stringify(body));
}
