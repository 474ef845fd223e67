// The way to a server in the terms of Streamable HTTP, whether it is remote or a child.
import { type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { isResponse, tryReading } from '../messages';

export type Headers = Record<string, string>;

export interface Exchange {
  /** None for the GET that opens a session's own stream. `line` is the text of `message`. */
  body?: { message: Json; line: string };
  /** Only MCP's own. */
  headers: Headers;
  signal: AbortSignal;
}

/** An event of a stream, or a whole body. One with an `id` or a `retry` may have no message. */
export interface Part {
  data: string;
  id?: string;
  retry?: number;
}

export interface Answer {
  status: number;
  isStream: boolean;
  /** Never throws. A request's parts end with a response, unless it was aborted or its stream can be resumed. */
  parts: AsyncIterable<Part> | Part[];
}

/** One session with the server, or else all that one client sends it without a session. */
export interface Link {
  /** Never rejects: a failure is an answer with a JSON-RPC error. In a session, 404 means that it has ended. */
  exchange(exchange: Exchange): Promise<Answer>;
  close(): Promise<void>;
}

export const whole = (status: number, message?: unknown): Answer => ({
  status,
  isStream: false,
  parts: message === undefined ? [] : [{ data: writeJson(message) }],
});

/** For a request of the proxy's own. */
export async function responseIn({ parts }: Answer): Promise<JsonObject | undefined> {
  for await (const { data } of parts) {
    const message = tryReading(data);
    if (isResponse(message)) return message;
  }
  return undefined;
}
