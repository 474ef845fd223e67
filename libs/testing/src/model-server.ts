import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as textOf } from 'node:stream/consumers';
import {
  type Completed,
  MODEL_APIS,
  type ModelApi,
  type ModelProvider,
  type Prompted,
} from './model-server-apis';

export type ModelReply =
  | { verdict: 'approve' | 'deny' | 'escalate'; reason?: string }
  /** Exactly this as the model's output. */
  | { text: string; ending?: Completed['ending'] }
  /** An HTTP status with the provider's error, or else with exactly `body`. */
  | { status: number; body?: string; headers?: Record<string, string> }
  /** No answer at all, or one whose body never ends. */
  | 'hang'
  | 'stall';

export interface ModelRequest extends Prompted {
  provider: ModelProvider;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface ModelServer {
  url: string;
  /** What every completion reports. */
  usage: Completed['usage'];
  /** The settings that point review-service here. */
  env(provider?: ModelProvider): Record<string, string>;
  /** Each well-formed request, in order. */
  requests: ModelRequest[];
  /** Why each other request was refused. */
  refused: string[];
  /** Queues one reply for each request to come. A promise holds its request until it resolves. With none queued: 500. */
  reply(...replies: (ModelReply | Promise<ModelReply>)[]): void;
  close(): Promise<void>;
}

const USAGE = { inputTokens: 120, outputTokens: 15 };
const JSON_TYPE = { 'content-type': 'application/json' };

const BOTH_LIMITS = "Setting 'max_tokens' and 'max_completion_tokens' at the same time is not supported.";
const KEPT_BY_OLLAMA = 16;

export interface ModelServerOptions {
  /** With null it takes no key, as local servers do. */
  apiKey?: string | null;
  /** Past `contextLength` characters, Ollama keeps a prompt's first few tokens and its tail, and vLLM answers 400. */
  local?: { like: 'ollama' | 'vllm'; contextLength: number };
}

/** A strict fake of OpenAI's and Anthropic's APIs, on loopback. */
export async function modelServer({
  apiKey = 'fake-model-key',
  local,
}: ModelServerOptions = {}): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const refused: string[] = [];
  const replies: (ModelReply | Promise<ModelReply>)[] = [];

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url, headers } = request;
    const api = MODEL_APIS.get(`${method} ${url}`);
    const refuse = (status: number, why: string) => {
      refused.push(why);
      response.writeHead(status, JSON_TYPE).end(JSON.stringify(api?.error(why) ?? {}));
    };
    const body = await textOf(request);
    if (!api) return refuse(404, `There is no ${method} ${url}`);
    if ((api.keyOf(headers) ?? null) !== apiKey) return refuse(401, `Wrong API key: ${api.keyOf(headers)}`);
    if (headers['content-type'] !== 'application/json') return refuse(415, 'The body must be JSON');
    let prompted: Prompted;
    try {
      prompted = api.read(JSON.parse(body), headers);
    } catch (error) {
      return refuse(400, String(error));
    }
    const fail = (message: string) =>
      void response.writeHead(400, JSON_TYPE).end(JSON.stringify(api.error(message)));
    if (prompted.oldLimit && !local) return fail(BOTH_LIMITS);
    let read = prompted.system + prompted.user;
    if (local && read.length > local.contextLength) {
      if (local.like === 'vllm')
        return fail(
          `'max_tokens' is too large. This model's maximum context length is ${local.contextLength} tokens.`,
        );
      read = read.slice(0, KEPT_BY_OLLAMA) + read.slice(KEPT_BY_OLLAMA - local.contextLength);
    }
    requests.push({ ...prompted, provider: api.provider, headers, body });
    send(response, api, prompted.model, read, await (replies.shift() ?? { status: 500 }));
  }

  const server = createServer(
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    url,
    usage: USAGE,
    requests,
    refused,
    env: (provider = 'openai') => ({
      HOLDPOINT_REVIEW_PROVIDER: provider,
      HOLDPOINT_REVIEW_MODEL: 'fake-model',
      HOLDPOINT_REVIEW_URL: url,
      ...(apiKey !== null && { HOLDPOINT_REVIEW_API_KEY: apiKey }),
    }),
    reply: (...more) => void replies.push(...more),
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function send(response: ServerResponse, api: ModelApi, model: string, read: string, reply: ModelReply): void {
  if (reply === 'hang') return;
  if (reply === 'stall') return void response.writeHead(200, JSON_TYPE).write('{');
  if ('status' in reply) {
    const body = reply.body ?? JSON.stringify(api.error('Scripted failure'));
    return void response.writeHead(reply.status, { ...JSON_TYPE, ...reply.headers }).end(body);
  }
  const output =
    'verdict' in reply
      ? {
          text: JSON.stringify({
            reason: reply.reason ?? `Scripted to ${reply.verdict}.`,
            verdict: reply.verdict,
            // A model can copy only what it was given.
            marks: read.match(/\bmark-[0-9a-f]{8}\b/g)?.join(' '),
          }),
        }
      : reply;
  const completion = api.completion({ model, ending: 'finished', usage: USAGE, ...output });
  response.writeHead(200, JSON_TYPE).end(JSON.stringify(completion));
}
