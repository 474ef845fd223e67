import { PolicyTextError, type readPolicyText } from '@holdpoint/console/policy-text';
import { type FieldError, ProblemError, validate } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { z } from 'zod';
import { decode } from './text';

export const nameOf = (path: string) => (path === '-' ? 'standard input' : path);

const invalid = ({ message }: PolicyTextError) => new CliError('invalid', message);

/** What a file says, if it has the schema's shape. `locate` points later errors at their places in it. */
export function parseFile<T>(
  name: string,
  bytes: Uint8Array,
  read: typeof readPolicyText,
  schema: z.ZodType<T>,
) {
  try {
    const text = decode(name, bytes);
    const { value, locate } = read(name, text);
    return {
      text,
      value: checked(schema, value, locate),
      locate: (errors: FieldError[]) => invalid(locate(errors)),
    };
  } catch (error) {
    throw error instanceof PolicyTextError ? invalid(error) : error;
  }
}

function checked<T>(schema: z.ZodType<T>, value: unknown, locate: (errors: FieldError[]) => Error): T {
  try {
    return validate(schema, value, 'The file');
  } catch (error) {
    throw error instanceof ProblemError && error.problem.errors ? locate(error.problem.errors) : error;
  }
}
