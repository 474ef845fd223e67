// A Claude agent whose every tool call waits for Holdpoint. It needs the SDK, which is not installed with Holdpoint.
//   npm install --no-save @anthropic-ai/claude-agent-sdk
//   ANTHROPIC_API_KEY=… HOLDPOINT_TOKEN=… node examples/claude-agent-sdk/agent.mjs "Write a haiku to haiku.txt"
import { query } from '@anthropic-ai/claude-agent-sdk';
import { Holdpoint } from '@holdpoint/client';
import { gateClaudeAgent } from '@holdpoint/client/claude-agent-sdk';

const gate = gateClaudeAgent(new Holdpoint(), {
  onPending: ({ id }) => console.log(`Waiting. Decide with: holdpoint approve ${id.slice(0, 8)}`),
});

const run = query({
  prompt: process.argv[2] ?? 'Write a haiku to haiku.txt',
  options: {
    hooks: gate.hooks,
    // A hook from `holdpoint setup claude-code` would ask a second time.
    settingSources: [],
    // Claude asks questions and offers plans only where there is one. Holdpoint has ruled by the time that it is called.
    canUseTool: async () => ({ behavior: 'deny', message: "Claude's own permissions do not allow this." }),
  },
});

let sessionId;
try {
  for await (const message of run) {
    sessionId = message.session_id ?? sessionId;
    if (message.type === 'result')
      console.log(message.subtype === 'success' ? message.result : message.subtype);
  }
} finally {
  if (sessionId) await gate.end(sessionId);
}
