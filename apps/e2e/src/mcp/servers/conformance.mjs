// Has what the conformance suite's scenarios ask of a server.
import { setTimeout as delay } from 'node:timers/promises';
import {
  fromJsonSchema,
  inputRequired,
  McpServer,
  ProtocolError,
  ResourceTemplate,
} from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serve, text } from './serve.mjs';

const store = new InMemoryTaskStore();
const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const embedded = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded' } });
const object = (properties = {}) => ({ type: 'object', properties });
const string = { type: 'string' };
const form = (properties) => ({ message: 'Tell me', requestedSchema: object(properties) });
const ask = inputRequired.elicit(form({ name: string }));
const prompt = { messages: [{ role: 'user', content: { type: 'text', text: 'Hello' } }], maxTokens: 10 };
const [sample, roots] = [inputRequired.createMessage(prompt), inputRequired.listRoots()];
const titled = [{ const: 'a', title: 'A' }];
const RICH = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  ...object({ address: { $ref: '#/$defs/address' }, phone: string, email: string }),
  $defs: { address: { $anchor: 'addressDef', ...object({ city: string }) } },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  if: { required: ['address'] },
  then: { required: ['phone'] },
  else: { required: ['email'] },
  additionalProperties: false,
};

const asking =
  (inputRequests, requestState, then = (answers) => text(`state-ok ${JSON.stringify(answers)}`)) =>
  (_args, context) => {
    const answers = context.mcpReq.inputResponses ?? {};
    const isAnswered = Object.keys(inputRequests).every((key) => answers[key]);
    return isAnswered ? then(answers, context) : inputRequired({ inputRequests, requestState });
  };
const eliciting =
  (properties) =>
  async (_args, { mcpReq }) =>
    text(JSON.stringify(await mcpReq.send({ method: 'elicitation/create', params: form(properties) })));
const inSteps = (step) => async (_args, context) => {
  for (const progress of [0, 50, 100]) await step(progress, context.mcpReq).then(() => delay(50));
  return text('Done');
};

function toolsOf(server, tasks, notify) {
  const inTask = (work) => async (args, context) => {
    const task = await tasks.create(context);
    const handle = store.handle(task.taskId);
    work(args, handle).then(handle.complete, ({ message }) => handle.fail({ code: -32603, message }));
    return task;
  };
  const slowly = inTask(({ seconds }) => delay(seconds * 1000, text('Computed'), { ref: false }));
  const hasTasks = ({ mcpReq }) => JSON.stringify(mcpReq.envelope).includes('io.modelcontextprotocol/tasks');
  const echoInput = (requests) =>
    inTask((_args, task) => task.requireInput(requests).then(JSON.stringify).then(text));
  const inRoundTwo = asking({ step2: ask }, 'two');
  return {
    test_simple_text: () => text('Simple'),
    test_image_content: () => ({ content: [image] }),
    test_audio_content: () => ({ content: [{ type: 'audio', data: 'AAAA', mimeType: 'audio/wav' }] }),
    test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
    test_multiple_content_types: () => ({
      content: [...text('Mixed').content, image, embedded('test://mixed')],
    }),
    test_error_handling: () => ({ ...text('Failed'), isError: true }),
    test_tool_with_logging: inSteps((progress, { log }) => log('info', `At ${progress}`)),
    test_logging_tool: (_args, { mcpReq }) => mcpReq.log('info', 'Logged').then(() => text('Done')),
    test_tool_with_progress: inSteps((progress, { notify, _meta: { progressToken } }) =>
      notify({ method: 'notifications/progress', params: { progressToken, progress, total: 100 } }),
    ),
    test_sampling: async (_args, { mcpReq }) => text(JSON.stringify(await mcpReq.requestSampling(prompt))),
    test_elicitation: eliciting({ username: string, email: string }),
    test_elicitation_sep1034_defaults: eliciting({
      name: { ...string, default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { ...string, enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
    test_elicitation_sep1330_enums: eliciting({
      untitledSingle: { ...string, enum: ['option1'] },
      titledSingle: { ...string, oneOf: titled },
      legacyEnum: { ...string, enum: ['opt1'], enumNames: ['One'] },
      untitledMulti: { type: 'array', items: { ...string, enum: ['option1'] } },
      titledMulti: { type: 'array', items: { anyOf: titled } },
    }),
    test_reconnection: (_args, { http }) => (http?.closeSSE?.(), delay(100, text('Again'))),
    test_missing_capability: asking({ sample }),
    test_streaming_elicitation: asking({ ask }),
    test_trigger_tool_change: () => (
      notify ? notify.toolsChanged() : server.sendToolListChanged(),
      text('Changed')
    ),
    test_trigger_prompt_change: () => (
      notify ? notify.promptsChanged() : server.sendPromptListChanged(),
      text('Changed')
    ),
    test_input_required_result_elicitation: asking({ user_name: ask }),
    test_input_required_result_sampling: asking({ capital_question: sample }),
    test_input_required_result_list_roots: asking({ client_roots: roots }),
    test_input_required_result_request_state: asking({ confirm: ask }, 'one'),
    test_input_required_result_multiple_inputs: asking(
      { user_name: ask, greeting: sample, client_roots: roots },
      'one',
    ),
    test_input_required_result_multi_round: (args, context) =>
      context.mcpReq.inputResponses
        ? inRoundTwo(args, context)
        : asking({ step1: ask }, 'one')(args, context),
    test_input_required_result_tampered_state: asking({ confirm: ask }, 'one'),
    test_input_required_result_capabilities: asking({ sample }),
    greet: ({ name }) => text(`Hello, ${name}!`),
    slow_compute: (args, context) => (hasTasks(context) ? slowly(args, context) : text('Computed')),
    failing_job: inTask(async () => ({ ...text('Failed'), isError: true })),
    protocol_error_job: inTask(() => Promise.reject(new Error('Crashed'))),
    confirm_delete: echoInput({ ask }),
    multi_input: echoInput({ first: ask, second: ask }),
    test_tool_with_task: asking({ user_name: ask }, undefined, (answers, context) =>
      inTask(async () => text(JSON.stringify(answers)))({}, context),
    ),
  };
}

function addPrompts(server) {
  const said = (...contents) => ({ messages: contents.map((content) => ({ role: 'user', content })) });
  const add = (name, properties, get) =>
    server.registerPrompt(name, { description: name, argsSchema: fromJsonSchema(object(properties)) }, get);
  add('test_simple_prompt', {}, () => prompt);
  add('test_prompt_with_arguments', { arg1: string, arg2: string }, (args) =>
    said(...text(JSON.stringify(args)).content),
  );
  add('test_prompt_with_embedded_resource', { resourceUri: string }, (args) =>
    said(embedded(args.resourceUri)),
  );
  add('test_prompt_with_image', {}, () => said(image));
  add(
    'test_input_required_result_prompt',
    {},
    asking({ user_context: ask }, undefined, () => prompt),
  );
}

function addResources(server) {
  const add = (name, where, body) =>
    server.registerResource(name, where, { description: name }, ({ href: uri }) => ({
      contents: [{ uri, mimeType: 'text/plain', ...(body ?? { text: uri }) }],
    }));
  add('text', 'test://static-text');
  add('binary', 'test://static-binary', { blob: 'AAAA' });
  add('template', new ResourceTemplate('test://template/{id}/data', { list: undefined }));
  for (const method of ['resources/subscribe', 'resources/unsubscribe'])
    server.server.setRequestHandler(method, () => ({}));
}

serve((notify) => {
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 100 });
  const verify = (state) => {
    if (!['one', 'two'].includes(state)) throw new ProtocolError(-32602, 'Tampered');
  };
  const server = new McpServer(
    { name: 'conformance', version: '1' },
    {
      capabilities: { logging: {}, completions: {}, resources: { subscribe: true } },
      extensions: [tasks],
      requestState: { verify },
    },
  );
  const inputSchema = fromJsonSchema(object());
  for (const [name, run] of Object.entries(toolsOf(server, tasks, notify)))
    server.registerTool(name, { description: name, inputSchema }, run);
  const mirrored = fromJsonSchema(object({ region: { ...string, 'x-mcp-header': 'Region' } }));
  server.registerTool('in_region', { description: 'Mirrors', inputSchema: mirrored }, ({ region }) =>
    text(region),
  );
  server.registerTool(
    'json_schema_2020_12_tool',
    { description: 'Rich', inputSchema: fromJsonSchema(RICH) },
    () => text('Done'),
  );
  server.server.setRequestHandler('completion/complete', () => ({ completion: { values: [] } }));
  addPrompts(server);
  addResources(server);
  return server;
});
