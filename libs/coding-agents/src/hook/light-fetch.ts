import type { IncomingMessage } from 'node:http';
import { isLoopback } from '@holdpoint/contracts/loopback';
import { type Answer, overSocket, type Request } from './over-socket';

/** As much of `fetch` as the SDK's JSON requests use. Node's own takes longer to load than the whole hook to run. */
export const lightFetch = send as unknown as typeof fetch;

async function send(address: string, request: Request) {
  const url = new URL(address);
  const isLocal = url.protocol === 'http:' && isLoopback(url.hostname);
  try {
    const { status, headers, text } = await (isLocal ? overSocket : overNetwork)(url, request);
    return {
      status,
      ok: status >= 200 && status < 300,
      headers: { get: (name: string) => headers[name] ?? null },
      text: () => Promise.resolve(text),
    };
  } catch (error) {
    request.signal?.throwIfAborted();
    // The SDK looks for the system's code here, where `fetch` puts it.
    throw new TypeError('fetch failed', { cause: error });
  }
}

async function overNetwork(url: URL, { body, ...options }: Request): Promise<Answer> {
  const { request } = process.getBuiltinModule(url.protocol === 'https:' ? 'node:https' : 'node:http');
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, options, resolve).on('error', reject).end(body),
  );
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) text += chunk as string;
  return { status: response.statusCode ?? 0, headers: response.headers, text };
}
