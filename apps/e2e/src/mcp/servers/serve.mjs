// Serves an MCP server of the official v2 SDK under every revision: on stdio, or over HTTP if it is given a port.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

export const text = (text) => ({ content: [{ type: 'text', text }] });

/** `make` gets what announces a change to those who listen over HTTP. With API_KEY, HTTP needs that key. */
export function serve(make) {
  const port = process.argv[2];
  if (!port) return serveStdio(() => make());

  const sessions = new Map();
  const modern = createMcpHandler(() => make(modern.notify), { legacy: 'reject' });
  async function fetch(request) {
    if (!(await isLegacyRequest(request))) return modern.fetch(request);
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      eventStore: eventStore(),
      retryInterval: 100,
      onsessioninitialized: (id) => sessions.set(id, transport),
      onsessionclosed: (id) => sessions.delete(id),
    });
    await make().connect(transport);
    return transport.handleRequest(request);
  }

  const [handle, isLocal, key] = [toNodeHandler({ fetch }), localhostOriginValidation(), process.env.API_KEY];
  createServer((request, response) => {
    if (key && request.headers.authorization !== `Bearer ${key}`)
      return response
        .writeHead(401, { 'www-authenticate': 'Bearer' })
        .end(`Not ${request.headers.authorization}`);
    if (isLocal(request, response)) handle(request, response);
  }).listen(port, '127.0.0.1', () => console.log('listening'));
}

function eventStore() {
  const events = [];
  return {
    storeEvent: async (stream, message) => String(events.push({ stream, message })),
    async replayEventsAfter(lastId, { send }) {
      const { stream } = events[lastId - 1];
      for (const [index, event] of events.entries())
        if (index >= lastId && event.stream === stream) await send(String(index + 1), event.message);
      return stream;
    },
  };
}
