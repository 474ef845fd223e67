// What every command is built from. Lines are made with @holdpoint/console, which escapes all text.
// Every command gets `--json` and `--data` without declaring them, and whatever it throws is explained.
export { connect } from './connect';
export { CliError, EXIT, explain } from './failure';
export { examples } from './help';
export { duration, labels, names, refuseSecondValues, repeated, someOf, wholeNumber } from './options';
export { Output, outputOf, paint } from './output';
export { collect } from './collect';
