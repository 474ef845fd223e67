// `holdpoint policy test`: what policy would say of a call, and why.
import { resolve, win32 } from 'node:path';
import { ApiError } from '@holdpoint/client';
import {
  isJsonObject,
  JsonError,
  type JsonObject,
  PolicyTestRequest,
  ProblemError,
  readJson,
  validate,
} from '@holdpoint/contracts';
import { readPolicyFile, testLines } from '@holdpoint/policy-file';
import type { Command } from 'commander';
import { CliError, connect, outputOf } from '../frame';

interface Options {
  agent: string;
  tool?: string;
  args?: string;
  server?: string;
  cwd?: string;
  root?: string;
  label?: Record<string, string>;
  boundary?: string[];
  impact?: string[];
  delegatedBy?: string;
  unattended?: boolean;
  at?: string;
  file?: string;
}

export async function tryCall(words: string[], command: Command): Promise<void> {
  const options = command.opts<Options>();
  const request = requestOf(words, options);
  const draft = options.file === undefined ? undefined : await readPolicyFile(options.file);
  const client = await connect(command);
  const result = await client
    .testPolicy(options.agent, { ...request, draft: draft?.change })
    .catch((error: unknown) => {
      const errors = (error instanceof ApiError && error.problem.errors) || [];
      if (!draft || errors.length === 0) throw error;
      throw draft.locate(
        errors.map(({ path, message }) => ({ path: path.slice(path[0] === 'draft' ? 1 : 0), message })),
      );
    });
  outputOf(command).result(result, testLines(result, draft?.change[result.ruling.policy] && draft.name));
}

function requestOf(words: string[], options: Options): PolicyTestRequest {
  const { tool, server, cwd = process.cwd(), root, delegatedBy, unattended } = options;
  const isShell = words.length > 0;
  if (!isShell && tool === undefined)
    throw new CliError(
      'usage',
      'Give a command after --, or name a tool with --tool. Add --help for examples.',
    );
  const request = {
    ask: {
      kind: 'tool',
      name: tool ?? 'Bash',
      server,
      args: { ...argsOf(options.args), ...(isShell && { command: commandLine(words) }) },
      context: { cwd: absolute(cwd), ...(root !== undefined && { root: absolute(root) }) },
    },
    task: { unattended },
    now: options.at,
    labels: options.label,
    boundaries: [...(options.boundary ?? []), ...(isShell && server === undefined ? ['command'] : [])],
    impacts: options.impact,
    delegation: delegatedBy === undefined ? undefined : { fromAgent: delegatedBy },
  };
  try {
    return validate(PolicyTestRequest, request);
  } catch (error) {
    throw error instanceof ProblemError ? new CliError('usage', error.message) : error;
  }
}

/** A path of another system is left as it is, since the call need not be one of this machine. */
const absolute = (path: string) => (win32.isAbsolute(path) ? path : resolve(path));

function argsOf(json = '{}'): JsonObject {
  try {
    const args = readJson(json);
    if (isJsonObject(args)) return args;
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    throw new CliError('usage', `--args is not valid JSON: ${error.message}. Put it in single quotes.`);
  }
  throw new CliError('usage', `--args must be a JSON object, such as '{"amount": 250}'.`);
}

/** One word is a whole line. Several were split by the user's shell, so each is quoted again. */
function commandLine(words: string[]): string {
  const quote = (word: string) =>
    /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return (words.length === 1 ? words : words.map(quote)).join(' ');
}
