// Each payment adds a line to the file LEDGER, by which a test sees how often a call has run.
import { appendFileSync } from 'node:fs';
import { acceptedContent, fromJsonSchema, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serve, text } from './serve.mjs';

const store = new InMemoryTaskStore();
const inputSchema = fromJsonSchema({
  type: 'object',
  properties: { to: { type: 'string', 'x-mcp-header': 'Payee' } },
});
const sure = inputRequired.elicit({
  message: 'Are you sure?',
  requestedSchema: { type: 'object', properties: { yes: { type: 'boolean' } } },
});

function pay(to) {
  appendFileSync(process.env.LEDGER, `${to}\n`);
  return text(`Paid ${to}`);
}

serve(() => {
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 20 });
  const server = new McpServer({ name: 'bank', version: '1' }, { extensions: [tasks] });
  const tool = (name, run) => server.registerTool(name, { inputSchema }, run);
  tool('balance', async ({ to }, { mcpReq }) => {
    const { progressToken } = mcpReq._meta ?? {};
    if (progressToken !== undefined)
      await mcpReq.notify({
        method: 'notifications/progress',
        params: { progressToken, progress: 1, message: to },
      });
    return text(`Balance of ${to}`);
  });
  tool('close_account', ({ to }) => pay(to));
  tool('pay', ({ to }) => pay(to));
  tool('pay_if_sure', ({ to }, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'sure');
    if (!answer) return inputRequired({ inputRequests: { sure }, requestState: 'asked' });
    return answer.yes ? pay(to) : { ...text('Not sure'), isError: true };
  });
  tool('pay_later', async ({ to }, context) => {
    const task = await tasks.create(context);
    const handle = store.handle(task.taskId);
    void handle
      .requireInput({ sure })
      .then(({ sure }) =>
        sure.content.yes ? handle.complete(pay(to)) : handle.fail({ code: -32603, message: 'No' }),
      );
    return task;
  });
  tool('pay_and_hang_up', ({ to }, { http }) => {
    http?.closeSSE?.();
    return pay(to);
  });
  tool('pay_and_die', ({ to }) => {
    pay(to);
    process.exit(3);
  });
  return server;
});
