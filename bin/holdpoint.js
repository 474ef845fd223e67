#!/usr/bin/env node
const [command, name, ...rest] = process.argv.slice(2);
const startCli = () => require('../dist/apps/cli/src/main');

/** A hook runs for every tool call, so it skips the CLI. */
async function startHook() {
  const { CODING_AGENTS } = require('../dist/libs/coding-agents/src/agents');
  const codingAgent = CODING_AGENTS.find((each) => each.name === name);
  if (!codingAgent) return startCli();
  await require('../dist/libs/coding-agents/src/hook/main').runHook(codingAgent, rest);
}

/** A coding agent may let a call through when its hook crashes. */
function deny(error) {
  const reason = `Holdpoint's hook could not start (${error?.code ?? error?.name}), so the call was not run. Tell the user to build or install Holdpoint again.`;
  if (name !== 'claude-code') {
    // Before a call, the installed command turns this into 2. After a reply, a 2 would make the agent go on for ever.
    console.error(reason);
    process.exitCode = 1;
    return;
  }
  const hookSpecificOutput = {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: reason,
  };
  console.log(JSON.stringify({ hookSpecificOutput }));
}

if (command === 'hook' && !rest.includes('--help') && !rest.includes('-h')) startHook().catch(deny);
else startCli();
