import { GateError } from '@holdpoint/client';
import { guardTools, resume } from '@holdpoint/client/ai';

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const PROMPT = { role: 'user', content: 'Pay.' };

/** `variant` is the package, and then `-ui` for a chat that keeps UI messages and streams. */
export async function driver(variant) {
  const [name, ui] = variant.split('-');
  const [ai, mocks] = await Promise.all([import(name), import(`${name}/test`)]);

  function modelOf({ next }) {
    function reply({ prompt }) {
      const results = prompt.flatMap(({ role, content }) => (role === 'tool' ? content : []));
      const textOf = ({ type, value, reason }) => `${type}: ${JSON.stringify(value ?? reason)}`;
      const calls = next(results.map(({ toolCallId, output }) => [toolCallId, textOf(output)]));
      const content = calls.map(({ id, args }) => ({
        type: 'tool-call',
        toolCallId: id,
        toolName: 'pay',
        input: JSON.stringify(args),
      }));
      return {
        content,
        finishReason: { unified: content.length > 0 ? 'tool-calls' : 'stop' },
        usage: USAGE,
        warnings: [],
      };
    }
    return new (mocks.MockLanguageModelV4 ?? mocks.MockLanguageModelV3)({
      doGenerate: async (request) => reply(request),
      async doStream(request) {
        const { content, finishReason, usage } = reply(request);
        return {
          stream: ai.simulateReadableStream({
            chunks: [...content, { type: 'finish', finishReason, usage }],
          }),
        };
      },
    });
  }

  function settingsOf(step) {
    const execute = {
      plain: step.pay,
      object: (args) => ({ receipt: step.pay(args) }),
      async *stream(args) {
        yield 'Paying.';
        yield step.pay(args);
      },
    }[step.tool ?? 'plain'];
    const tools = guardTools(
      step.holdpoint,
      { pay: ai.tool({ inputSchema: step.schema, execute }) },
      step.options,
    );
    return { model: modelOf(step), tools, abortSignal: step.signal, stopWhen: ai.stepCountIs(3) };
  }

  async function generate(step, messages) {
    const result = await ai.generateText({ ...settingsOf(step), messages });
    const isParked = result.content.some(({ type }) => type === 'tool-approval-request');
    const added = result.responseMessages ?? result.response.messages;
    return { saved: isParked ? JSON.stringify([...messages, ...added]) : null };
  }

  async function chat(step, history) {
    const messages = await ai.validateUIMessages({ messages: history });
    const result = ai.streamText({
      ...settingsOf(step),
      messages: await ai.convertToModelMessages(messages),
      onError() {},
    });
    const stream = result.toUIMessageStream({
      originalMessages: messages,
      generateMessageId: () => 'answer',
      onError: (error) => (error instanceof GateError ? error.message : 'An error occurred.'),
    });
    const outputs = [];
    let message = structuredClone(messages.find(({ role }) => role === 'assistant'));
    for await (message of ai.readUIMessageStream({ message, stream, terminateOnError: true })) {
      outputs.push(...message.parts.flatMap(({ output }) => output ?? []));
    }
    const after = await ai.validateUIMessages({ messages: [messages[0], message] });
    const parts = message.parts.filter(ai.isToolUIPart);
    const isParked = parts.some(({ state }) => state === 'approval-requested');
    return { saved: isParked ? JSON.stringify(after) : null, parts, outputs: [...new Set(outputs)] };
  }

  /** Answers every approval request as a browser can, with no word from Holdpoint. */
  function answered(messages, approved) {
    if (ui) {
      for (const part of messages.at(-1).parts.filter(({ approval }) => approval)) {
        Object.assign(part, { state: 'approval-responded', approval: { ...part.approval, approved } });
      }
      return messages;
    }
    const requests = messages.at(-1).content.filter(({ approvalId }) => approvalId);
    const content = requests.map(({ approvalId }) => ({
      type: 'tool-approval-response',
      approvalId,
      approved,
    }));
    return [...messages, { role: 'tool', content }];
  }

  const run = ui ? chat : generate;
  const first = ui ? { id: 'ask', role: 'user', parts: [{ type: 'text', text: PROMPT.content }] } : PROMPT;
  return {
    start: (step) => run(step, [first]),
    force: (step) => run(step, answered(JSON.parse(step.saved), true)),
    async resume(step) {
      const saved = JSON.parse(step.saved);
      const history = step.ownAnswer === undefined ? saved : answered(saved, step.ownAnswer);
      const messages = await resume(step.holdpoint, history, {
        task: step.options.task,
        waitSeconds: step.waitSeconds,
      });
      return messages ? run(step, messages) : { isWaiting: true };
    },
  };
}
