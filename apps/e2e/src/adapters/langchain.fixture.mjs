import { canResume, guardTools } from '@holdpoint/client/langchain';
import { AIMessage } from '@langchain/core/messages';
import { fakeModel } from '@langchain/core/testing';
import { tool } from '@langchain/core/tools';
import { Command, MemorySaver, MessagesAnnotation, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { createAgent } from 'langchain';

/** A checkpointer's whole store as text, which stands for a database that two processes share. */
const save = ({ storage, writes }) =>
  JSON.stringify({ storage, writes }, (_, value) =>
    value instanceof Uint8Array ? { utf8: new TextDecoder().decode(value) } : value,
  );
const load = (text = '{}') =>
  Object.assign(
    new MemorySaver(),
    JSON.parse(text, (_, value) =>
      value?.utf8 === undefined ? value : new TextEncoder().encode(value.utf8),
    ),
  );

const GRAPHS = {
  // Each call is a node's run of its own.
  agent: (model, tools, checkpointer) => createAgent({ model, tools, checkpointer }),
  // All of a message's calls share one.
  graph: (model, tools, checkpointer) =>
    new StateGraph(MessagesAnnotation)
      .addNode('model', async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
      .addNode('tools', new ToolNode(tools))
      .addEdge('__start__', 'model')
      .addConditionalEdges('model', toolsCondition)
      .addEdge('tools', 'model')
      .compile({ checkpointer }),
};

function toolOf({ schema, pay, tool: kind = 'plain' }) {
  const execute = {
    plain: pay,
    object: (args) => ({ receipt: pay(args) }),
    artifact: (args) => [pay(args), { pdf: 'receipt' }],
    async *stream(args) {
      yield 'Paying.';
      return pay(args);
    },
  }[kind];
  const responseFormat = kind === 'artifact' ? 'content_and_artifact' : 'content';
  return tool(execute, { name: 'pay', description: 'Pays.', schema, responseFormat });
}

export function driver(variant) {
  function setUp(step) {
    const reply = (messages) => {
      const results = messages.filter(({ type }) => type === 'tool');
      const calls = step.next(
        results.map(({ tool_call_id, status, content }) => [tool_call_id, `${status}: ${content}`]),
      );
      return new AIMessage({ content: '', tool_calls: calls.map((call) => ({ ...call, name: 'pay' })) });
    };
    const { task, ...options } = step.options;
    const checkpointer = step.hasCheckpointer === false ? undefined : load(step.saved);
    const tools = guardTools(step.holdpoint, [toolOf(step)], options);
    const graph = GRAPHS[variant](fakeModel().respond(reply).respond(reply), tools, checkpointer);
    const config = { configurable: { thread_id: task }, signal: step.signal };
    async function go(input) {
      const { __interrupt__: interrupts } = await graph.invoke(input, config);
      return { saved: interrupts ? save(checkpointer) : null, interrupts };
    }
    return { go, state: () => graph.getState(config) };
  }

  return {
    start: async (step) => setUp(step).go({ messages: [{ role: 'user', content: 'Pay.' }] }),
    force: async (step) => setUp(step).go(new Command({ resume: { type: 'approve', approved: true } })),
    async resume(step) {
      const { go, state } = setUp(step);
      const isReady = await canResume(step.holdpoint, await state(), { waitSeconds: step.waitSeconds });
      return isReady ? go(null) : { isWaiting: true };
    },
  };
}
