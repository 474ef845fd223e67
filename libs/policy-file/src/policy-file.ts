import { readPolicyText } from '@holdpoint/console/policy-text';
import { type FieldError, PolicyChange } from '@holdpoint/contracts';
import type { CliError } from '@holdpoint/contracts/cli-error';
import { changePolicy, checkPolicy, initialPolicy } from '@holdpoint/policy';
import { nameOf, parseFile } from './parse';
import { readBytes } from './text';

export interface PolicyFile {
  name: string;
  text: string;
  change: PolicyChange;
  /** Points each error at its place in the file. */
  locate(errors: FieldError[]): CliError;
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  return parsePolicyFile(nameOf(path), await readBytes(path, 'holdpoint policy get'));
}

/** Finds every fault that can be found without the server, or returns what the file says. */
export function parsePolicyFile(name: string, bytes: Uint8Array): PolicyFile {
  const { text, value: change, locate } = parseFile(name, bytes, readPolicyText, PolicyChange);
  const errors = checkPolicy(changePolicy(initialPolicy(), change));
  if (errors.length > 0) throw locate(errors);
  return { name, text, change, locate };
}
