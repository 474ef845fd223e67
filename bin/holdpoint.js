#!/usr/bin/env node
const [command, name, ...rest] = process.argv.slice(2);
const startCli = () => require('../dist/apps/cli/src/main');

/** What apps/hook/bundle.mjs wrote. Its compiled code fits only the Node.js that built it; another compiles anew. */
function loadHook() {
  const { existsSync, readFileSync } = require('node:fs');
  const { Script } = require('node:vm');
  const folder = `${__dirname}/../dist/apps/hook`;
  const filename = `${folder}/main.js`;
  const compiled = `${folder}/${process.version}-${process.platform}-${process.arch}.v8`;
  const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
  const script = new Script(readFileSync(filename, 'utf8'), { filename, cachedData });
  const hook = {};
  script.runInThisContext()(hook, require, filename);
  return hook;
}

/** A hook runs for every tool call, so it skips the CLI. */
async function startHook() {
  const { CODING_AGENTS, runHook } = loadHook();
  const codingAgent = CODING_AGENTS.find((each) => each.name === name);
  if (!codingAgent) return startCli();
  await runHook(codingAgent, rest);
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
