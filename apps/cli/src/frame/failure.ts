import {
  ApiError,
  ConfigurationError,
  type Problem,
  UnexpectedResponseError,
  UnreachableError,
} from '@holdpoint/client';
import { CommandError } from '@holdpoint/console';
import type { FieldError } from '@holdpoint/contracts';
import { CliError, EXIT, type Failure } from '@holdpoint/contracts/cli-error';

const BY_STATUS: Record<number, Failure> = {
  400: 'invalid',
  401: 'refused',
  403: 'refused',
  404: 'notFound',
  409: 'conflict',
  410: 'notFound',
  413: 'invalid',
  429: 'tryAgain',
  503: 'tryAgain',
};
const CODES: Record<Failure, string> = {
  usage: 'usage',
  invalid: 'invalid_request',
  notFound: 'not_found',
  unavailable: 'unreachable',
  internal: 'internal',
  conflict: 'conflict',
  tryAgain: 'unavailable',
  protocol: 'unexpected_response',
  refused: 'forbidden',
  configuration: 'configuration',
};

/** `error` is what `--json` prints. */
export function explain(error: unknown): { exitCode: number; error: { code: string; detail: string } } {
  // From the API, or from the server's own code where a command runs that directly.
  const problem = error instanceof Error && (error as { problem?: Problem }).problem;
  if (problem) return { exitCode: EXIT[BY_STATUS[problem.status] ?? 'internal'], error: problem };
  const failure = failureOf(error);
  const code = error instanceof CommandError ? error.code : CODES[failure];
  return {
    exitCode: EXIT[failure],
    error: { code, detail: error instanceof Error ? error.message : String(error) },
  };
}

function failureOf(error: unknown): Failure {
  if (error instanceof CliError) return error.failure;
  if (error instanceof CommandError) return error.code === 'not_found' ? 'notFound' : 'usage';
  if (error instanceof UnreachableError) return 'unavailable';
  if (error instanceof UnexpectedResponseError) return 'protocol';
  return error instanceof ConfigurationError ? 'configuration' : 'internal';
}

/** For `catch`: points the fields that the server refused at their places in the file that was sent. */
export const locatedIn =
  (file: { locate(errors: FieldError[]): CliError }) =>
  (error: unknown): never => {
    throw error instanceof ApiError && error.problem.errors?.length
      ? file.locate(error.problem.errors)
      : error;
  };
