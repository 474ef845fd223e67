import type { IncomingMessage } from 'node:http';

interface Request {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** As much of `fetch` as the SDK's JSON requests use. Node's own takes longer to load than the whole hook to run. */
export const lightFetch = send as unknown as typeof fetch;

async function send(url: string, { body, ...options }: Request) {
  const { request } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(url, options, resolve).on('error', reject).end(body),
    );
    let text = '';
    for await (const chunk of response.setEncoding('utf8')) text += chunk as string;
    const status = response.statusCode ?? 0;
    return {
      status,
      ok: status >= 200 && status < 300,
      headers: { get: (name: string) => response.headers[name] ?? null },
      text: () => Promise.resolve(text),
    };
  } catch (error) {
    options.signal?.throwIfAborted();
    // The SDK looks for the system's code here, where `fetch` puts it.
    throw new TypeError('fetch failed', { cause: error });
  }
}
