import { guardTool, resume } from '@holdpoint/client/openai-agents';
import { Agent, run, RunState, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';

setTracingDisabled(true);

function agentOf({ holdpoint, options, schema, pay, next, tool: kind }) {
  const reply = modelResponder(({ request }) => {
    const results = request.input.filter(({ type }) => type === 'function_call_result');
    const calls = next(results.map(({ callId, output }) => [callId, output.text]));
    if (calls.length === 0) return [assistantMessage('Done.')];
    return calls.map(({ id, args }) => functionCall('pay', args, { callId: id }));
  });
  const execute = kind === 'object' ? (args) => ({ receipt: pay(args) }) : pay;
  const definition = { name: 'pay', description: 'Pays.', parameters: schema, execute };
  const guarded = guardTool(holdpoint, definition, { ...options, task: ({ context }) => context.task });
  return new Agent({ name: 'Clerk', model: new ScriptedModel([reply, reply]), tools: [tool(guarded)] });
}

async function go(agent, input, { signal, options }) {
  const { interruptions, state } = await run(agent, input, { signal, context: { task: options.task } });
  return { saved: interruptions.length > 0 ? state.toString() : null };
}

async function restore(step, ownAnswer) {
  const agent = agentOf(step);
  const state = await RunState.fromString(agent, step.saved);
  if (ownAnswer !== undefined)
    for (const item of state.getInterruptions()) state[ownAnswer ? 'approve' : 'reject'](item);
  return { agent, state };
}

export const driver = () => ({
  start: async (step) => go(agentOf(step), 'Pay.', step),
  async force(step) {
    const { agent, state } = await restore(step, true);
    return go(agent, state, step);
  },
  async resume(step) {
    const { agent, state } = await restore(step, step.ownAnswer);
    const ready = await resume(step.holdpoint, state, {
      task: step.options.task,
      waitSeconds: step.waitSeconds,
    });
    return ready ? go(agent, ready, step) : { isWaiting: true };
  },
});
