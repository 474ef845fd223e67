// Reading and making JSON-RPC messages, under every revision of MCP.
import { randomUUID } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject, readJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';

export const MAX_DEPTH = 1000;
export const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

export const metaKey = (name: string) => `io.modelcontextprotocol/${name}`;

export const at = (value: Json | undefined, ...path: string[]): Json | undefined =>
  path.reduce((each, key) => (isJsonObject(each) && Object.hasOwn(each, key) ? each[key] : undefined), value);

export function textAt(value: Json | undefined, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

/** Since 2026-07-28 there is no handshake, and each request names its revision. An older one names none. */
export const revisionOf = (message: Json | undefined) =>
  textAt(message, 'params', '_meta', metaKey('protocolVersion'));

/** Undefined for a notification or a response. */
export const requestIdOf = (message: Json | undefined) =>
  textAt(message, 'method') === undefined ? undefined : (at(message, 'id') ?? undefined);

export const isResponse = (message: Json | undefined): message is JsonObject =>
  isJsonObject(message) && 'id' in message && !('method' in message);

export const cancelledIdOf = (message: Json | undefined) =>
  at(message, 'method') === 'notifications/cancelled' ? at(message, 'params', 'requestId') : undefined;

/** The message may be a batch. */
export const cancelledIdsIn = (value: Json | undefined): Json[] =>
  (Array.isArray(value) ? value : [value]).map(cancelledIdOf).filter((id) => id !== undefined);

/** A server's line is passed on whatever it holds, so one that cannot be read is no error. */
export function tryReading(line: Buffer | string): Json | undefined {
  try {
    return readJson(line.toString(), MAX_DEPTH);
  } catch {
    return undefined;
  }
}

export const errorReply = (id: Json, code: number, message: string) => ({
  jsonrpc: '2.0',
  id,
  error: { code, message },
});

/** Stands in for the answer to a request that the server may have acted on. */
export const lostReply = (id: Json, why: string) => ({
  jsonrpc: '2.0',
  id,
  error: {
    code: ErrorCode.ConnectionClosed,
    message: `${why} The request may or may not have taken effect.`,
    data: { outcome: 'unknown' },
  },
});
export const isLost = (response: Json) => at(response, 'error', 'data', 'outcome') === 'unknown';

/** A request of the proxy's own, in the revision and with the capabilities of the client's. */
export function ownRequest(method: string, like: JsonObject, params: JsonObject = {}): JsonObject {
  const meta = ['protocolVersion', 'clientInfo', 'clientCapabilities'].map(metaKey).flatMap((key) => {
    const value = at(like, 'params', '_meta', key);
    return value === undefined ? [] : [[key, value] as const];
  });
  const _meta = Object.fromEntries(meta);
  return { jsonrpc: '2.0', id: `holdpoint-${randomUUID()}`, method, params: { ...params, _meta } };
}
