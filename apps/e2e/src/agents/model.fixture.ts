// A scripted stand-in for a model, so that real coding agents can be run with no account and no network.
// It speaks Anthropic Messages, OpenAI Responses, OpenAI Chat Completions and Gemini generateContent.
//
// A script is a list of steps, and a step is a text or a list of tool calls: [{ name, input }].
// It may also be a function that makes one from the tools' results so far.
// An agent plays the script NAME when its prompt holds "script:NAME". After the last step it is told "Done."
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const newId = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;
const listOf = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const textsOf = (content) => listOf(content).flatMap((part) => part.text ?? []);
const userTexts = (messages, key = 'content') =>
  messages.filter(({ role }) => role === 'user').flatMap((message) => textsOf(message[key]));
const named = (events) => events.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`);
const unnamed = (events) => events.map((data) => `data: ${JSON.stringify(data)}\n\n`);

// Each API says where the prompts and the tool results are, and how to answer whole and as a stream.
const anthropic = {
  path: /\/messages$/,
  prompts: (body) => userTexts(body.messages),
  results: (body) =>
    body.messages
      .flatMap(({ content }) => listOf(content))
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textsOf(content).join('\n')),
  whole: ({ text, calls }, { model }) => ({
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content: calls?.map((call) => ({ type: 'tool_use', id: newId('toolu'), ...call })) ?? [
      { type: 'text', text },
    ],
    stop_reason: calls ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  }),
  stream: ({ content, stop_reason, ...message }) =>
    named([
      { type: 'message_start', message: { ...message, content: [] } },
      ...content.flatMap((block, index) => {
        const [empty, delta] = block.input
          ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
          : [{ text: '' }, { type: 'text_delta', text: block.text }];
        return [
          { type: 'content_block_start', index, content_block: { ...block, ...empty } },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ];
      }),
      { type: 'message_delta', delta: { stop_reason }, usage: message.usage },
      { type: 'message_stop' },
    ]),
};

const responses = {
  path: /\/responses$/,
  prompts: (body) => userTexts(body.input),
  results: (body) =>
    body.input
      .filter(({ type }) => type?.endsWith('_output'))
      .map(({ output }) => textsOf(output).join('\n')),
  whole: ({ text, calls }) => ({
    id: newId('resp'),
    // A text as the input makes a free-form call, as Codex's apply_patch is.
    output: calls?.map(({ input, ...call }) => ({
      ...call,
      call_id: newId('call'),
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    })) ?? [
      { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] },
    ],
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  }),
  stream: (response) =>
    named([
      { type: 'response.created', response: { id: response.id } },
      ...response.output.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response },
    ]),
};

const chat = {
  path: /\/chat\/completions$/,
  prompts: (body) => userTexts(body.messages),
  results: (body) =>
    body.messages.filter(({ role }) => role === 'tool').map(({ content }) => textsOf(content).join('\n')),
  whole: ({ text, calls }, { model }) => {
    const tool_calls = calls?.map(({ name, input }, index) => ({
      index,
      id: newId('call'),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: 'assistant', content: text ?? null, tool_calls };
    return {
      id: newId('chatcmpl'),
      object: 'chat.completion',
      created: 0,
      model,
      choices: [{ index: 0, message, finish_reason: calls ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    };
  },
  stream: ({ choices: [{ message, ...choice }], ...rest }) => [
    ...unnamed([{ ...rest, object: 'chat.completion.chunk', choices: [{ ...choice, delta: message }] }]),
    'data: [DONE]\n\n',
  ],
};

const gemini = {
  path: /:(streamG|g)enerateContent$/,
  prompts: (body) => userTexts(body.contents, 'parts'),
  results: (body) =>
    body.contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
  whole: ({ text, calls }) => {
    const parts = calls?.map(({ name, input }) => ({ functionCall: { name, args: input } })) ?? [{ text }];
    return {
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
  },
  stream: (answer) => unnamed([answer]),
};

export async function scriptedModel() {
  const scripts = new Map();

  /** Returns the list into which the script's requests are put, each as { results, body }. */
  function play(name, steps) {
    const script = { steps: [...steps], requests: [] };
    scripts.set(name, script);
    return script.requests;
  }

  /** A request that offers no tools, or wants JSON, is a side job such as a title, and must not use up a step. */
  async function nextStep(api, body) {
    const name = [
      ...api
        .prompts(body)
        .join('\n')
        .matchAll(/script:([\w-]+)/g),
    ].at(-1)?.[1];
    const script = body.tools?.length > 0 && !body.text?.format && scripts.get(name);
    if (!script) return { text: 'OK' };
    script.requests.push({ results: api.results(body), body });
    const next = script.steps.shift() ?? 'Done.';
    const step = typeof next === 'function' ? await next(api.results(body)) : next;
    return typeof step === 'string' ? { text: step } : { calls: step };
  }

  async function answer(request, response) {
    const json = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    const { pathname } = new URL(request.url, 'http://localhost');
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}');

    if (/count_?tokens$/i.test(pathname)) return json(200, { input_tokens: 1, totalTokens: 1 });
    const api =
      request.method === 'POST' &&
      [anthropic, responses, chat, gemini].find(({ path }) => path.test(pathname));
    if (!api) return json(404, { error: { message: `The scripted model has no ${pathname}.` } });

    const whole = api.whole(await nextStep(api, body), body);
    if (!body.stream && !pathname.includes(':stream')) return json(200, whole);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(api.stream(whole).join(''));
  }

  const server = createServer((request, response) =>
    answer(request, response).catch((error) => response.writeHead(400).end(String(error))),
  );
  await new Promise((resolve, reject) => server.on('error', reject).listen(0, '127.0.0.1', resolve));
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, play, close };
}
