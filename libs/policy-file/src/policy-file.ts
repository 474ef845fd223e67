import { PolicyTextError, readPolicyText } from '@holdpoint/console/policy-text';
import { type FieldError, PolicyChange, ProblemError, validate } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { changePolicy, checkPolicy, initialPolicy } from '@holdpoint/policy';
import { decode, readBytes } from './text';

export interface PolicyFile {
  name: string;
  text: string;
  change: PolicyChange;
  /** Points each error at its place in the file. */
  locate(errors: FieldError[]): CliError;
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  return parsePolicyFile(path === '-' ? 'standard input' : path, await readBytes(path));
}

/** Finds every fault that can be found without the server, or returns what the file says. */
export function parsePolicyFile(name: string, bytes: Uint8Array): PolicyFile {
  const { text, value, locate: inText } = read(name, bytes);
  const locate = (errors: FieldError[]) => invalid(inText(errors));
  let change: PolicyChange;
  try {
    change = validate(PolicyChange, value);
  } catch (error) {
    throw error instanceof ProblemError ? locate(error.problem.errors ?? []) : error;
  }
  const errors = checkPolicy(changePolicy(initialPolicy(), change));
  if (errors.length > 0) throw locate(errors);
  return { name, text, change, locate };
}

const invalid = ({ message }: PolicyTextError) => new CliError('invalid', message);

function read(name: string, bytes: Uint8Array) {
  try {
    const text = decode(name, bytes);
    return { text, ...readPolicyText(name, text) };
  } catch (error) {
    throw error instanceof PolicyTextError ? invalid(error) : error;
  }
}
