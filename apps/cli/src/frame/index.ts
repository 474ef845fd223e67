// What every command is built from. Lines are made with @holdpoint/console, which escapes all text.
// Every command gets `--json` and `--data` without declaring them, and whatever it throws is explained.
export { collect } from '@holdpoint/console';
export { CliError, EXIT } from '@holdpoint/contracts/cli-error';
export { agrees, canAsk, Output } from '@holdpoint/terminal';
export { connect, dataOf, outputOf, printResult } from './common';
export { explain, locatedIn } from './failure';
export { lazily } from './lazily';
export * from './lists';
export * from './options';
export * from './time';
