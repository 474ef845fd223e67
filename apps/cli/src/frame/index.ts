// What every command is built from. Lines are made with @holdpoint/console, which escapes all text.
// Every command gets `--json` and `--data` without declaring them, and whatever it throws is explained.
export { collect } from '@holdpoint/console';
export { CliError, EXIT } from '@holdpoint/contracts/cli-error';
export { agrees } from './agrees';
export { connect } from './connect';
export { explain } from './failure';
export { loginFile, readLogin, type SavedLogin } from './login-file';
export * from './options';
export { Output, outputOf, paint } from './output';
