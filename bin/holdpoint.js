#!/usr/bin/env node
const [command, subcommand, ...rest] = process.argv.slice(2);

if (command === 'hook' && subcommand === 'claude-code' && !rest.includes('--help') && !rest.includes('-h')) {
  // This runs for every tool call, so it skips the CLI. Claude Code lets a call through when its hook crashes.
  try {
    require('../dist/apps/cli/src/claude-code/hook/main').runHook(rest);
  } catch (error) {
    const hookSpecificOutput = {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: `Holdpoint's hook could not start (${error?.code ?? error?.name}), so the call was not run. Tell the user to build or install Holdpoint again.`,
    };
    console.log(JSON.stringify({ hookSpecificOutput }));
  }
} else {
  require('../dist/apps/cli/src/main');
}
