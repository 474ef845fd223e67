// One HTTP exchange on a connection of its own. To a server on this machine, `node:http` would take longer to load
// and warm up than the request takes.
import { connect } from 'node:net';

export interface Request {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

const LINE_END = '\r\n';
const CHUNK_BYTES = 2 ** 16;

export async function overSocket(url: URL, { method, headers, body = '', signal }: Request): Promise<Answer> {
  signal?.throwIfAborted();
  // No `Connection: close`: a server that refuses a long body would hang up on it, and its answer could be lost.
  const fields = { ...headers, host: url.host, 'content-length': Buffer.byteLength(body) };
  const head = Object.entries(fields).map(([name, value]) => `${name}: ${value}`);
  let received = Buffer.alloc(0);
  // Past the stream's own reading, which is slow the first time that it runs.
  const onread = {
    buffer: Buffer.allocUnsafe(CHUNK_BYTES),
    callback(length: number, bytes: Uint8Array) {
      received = Buffer.concat([received, bytes.subarray(0, length)]);
      const { status, headers } = answerIn(received) ?? {};
      if (status === 204 || headers?.['content-length'] || headers?.['transfer-encoding']) socket.destroy();
      return true;
    },
  };
  const socket = connect({
    onread,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 80),
  });
  // The socket's own `signal` is slow the first time too.
  const abort = () => socket.destroy();
  signal?.addEventListener('abort', abort);
  // Not `end`, which the server would take for a runner that has gone.
  socket.write([`${method} ${url.pathname}${url.search} HTTP/1.1`, ...head, '', body].join(LINE_END));

  const failure = await new Promise<Error | undefined>((resolve) =>
    socket
      .on('error', resolve)
      .on('close', () => resolve(undefined))
      .on('end', resolve),
  );
  signal?.removeEventListener('abort', abort);
  // A server that refuses a long body may answer, and then cut the connection.
  const answer = answerIn(received);
  if (answer) return answer;
  throw failure ?? Object.assign(new Error('The answer was cut short.'), { code: 'ECONNRESET' });
}

/** Only if it is whole. */
export function answerIn(bytes: Buffer): Answer | undefined {
  const headEnd = bytes.indexOf(LINE_END + LINE_END);
  if (headEnd < 0) return undefined;
  const [first = '', ...lines] = bytes.toString('latin1', 0, headEnd).split(LINE_END);
  const status = Number(/^HTTP\/1\.[01] (\d{3})\b/.exec(first)?.[1]);
  if (!status) return undefined;

  const headers: Record<string, string> = {};
  for (const line of lines) {
    const colon = line.indexOf(':');
    headers[line.slice(0, colon).toLowerCase()] = line.slice(colon + 1).trim();
  }
  const rest = bytes.subarray(headEnd + 2 * LINE_END.length);
  const body = headers['transfer-encoding'] ? joinChunks(rest) : rest;
  if (!body || body.length < Number(headers['content-length'] ?? 0)) return undefined;
  return { status, headers, text: body.toString() };
}

function joinChunks(bytes: Buffer): Buffer | undefined {
  const chunks: Buffer[] = [];
  for (let at = 0, end; (end = bytes.indexOf(LINE_END, at)) > at;) {
    const size = parseInt(bytes.toString('latin1', at, end), 16);
    if (size === 0) return Buffer.concat(chunks);
    if (!(size > 0)) break;
    at = end + LINE_END.length;
    chunks.push(bytes.subarray(at, at + size));
    at += size + LINE_END.length;
  }
  return undefined;
}
