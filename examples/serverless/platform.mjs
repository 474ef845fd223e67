// Stands in for a serverless platform: each request is handled by wake.mjs in a new process.
import { fork } from 'node:child_process';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

if (process.argv[2] === 'invoke') {
  process.once('message', async ({ headers, body }) => {
    const { POST } = await import('./wake.mjs');
    const { status } = await POST(new Request('http://localhost/', { method: 'POST', headers, body }));
    process.send(status, () => process.disconnect());
  });
} else {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    response.statusCode = 500;
    fork(fileURLToPath(import.meta.url), ['invoke'])
      .on('message', (status) => (response.statusCode = status))
      .on('disconnect', () => response.end())
      .send({ headers: request.headers, body });
  });
  server.listen(process.env.PORT ?? 8787, '127.0.0.1', () =>
    console.log(`Listening on http://127.0.0.1:${server.address().port}`),
  );
}
