// A graph that pauses on `interrupt`, and is resumed by a second invocation.
const { Annotation, Command, END, interrupt, START, StateGraph } = require('@langchain/langgraph');
const { PostgresSaver } = require('@langchain/langgraph-checkpoint-postgres');

module.exports = async function start(databaseUrl) {
  const checkpointer = PostgresSaver.fromConnString(databaseUrl, { schema: 'langgraph' });
  await checkpointer.setup();
  const graph = new StateGraph(
    Annotation.Root({ ask: Annotation(), answer: Annotation(), wokeAtMs: Annotation() }),
  )
    .addNode('approval', ({ ask }) => ({ answer: interrupt(ask), wokeAtMs: performance.now() }))
    .addEdge(START, 'approval')
    .addEdge('approval', END)
    .compile({ checkpointer });

  return async function cycle(id, ask, think) {
    const thread = { configurable: { thread_id: id } };
    await graph.invoke({ ask }, thread);
    await think();
    const decidedAtMs = performance.now();
    const { answer, wokeAtMs } = await graph.invoke(new Command({ resume: 'approve' }), thread);
    if (answer !== 'approve') throw new Error('The graph was not approved.');
    return wokeAtMs - decidedAtMs;
  };
};
