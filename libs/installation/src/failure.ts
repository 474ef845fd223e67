import { CliError } from '@holdpoint/contracts/cli-error';

/** Unless the error says otherwise, what stops an installation is its settings or its surroundings. */
export const misconfigured = (error: Error, message = error.message) =>
  error instanceof CliError ? error : new CliError('configuration', message);
