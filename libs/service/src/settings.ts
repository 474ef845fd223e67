import { readFileSync } from 'node:fs';
import { z } from 'zod';

export type Environment = Readonly<Record<string, string | undefined>>;

const POSTGRES_URL = 'must be a URL such as postgres://USER:PASSWORD@HOST:5432/DATABASE';
export const DatabaseUrl = z
  .string(POSTGRES_URL)
  .regex(/^postgres(ql)?:\/\//i, POSTGRES_URL)
  .describe('The Postgres database, as `postgres://USER:PASSWORD@HOST:5432/DATABASE`.');

const ADDRESS = 'must be an address with no path, such as https://holdpoint.example.com';
export const PublicUrl = z
  .url({ protocol: /^https?$/, error: ADDRESS })
  .refine((url) => URL.canParse(url) && new URL(url).href === `${new URL(url).origin}/`, ADDRESS)
  .transform((url) => new URL(url).origin);

export function wholeNumber(least: number, most: number, kind = 'a whole number') {
  const error = `must be ${kind} from ${least} to ${most}`;
  return z.coerce.number(error).int(error).min(least, error).max(most, error);
}

/**
 * Parses the environment with each schema, or throws one error that names every variable at fault and never a
 * value. An empty variable is unset, and `NAME_FILE` may name a file that holds `NAME`.
 */
export function readSettings<T extends unknown[]>(
  env: Environment,
  ...schemas: { [K in keyof T]: z.ZodType<T[K]> }
): T {
  const faults = new Map<string, string>();
  const variables = withFiles(env, faults);
  const results = schemas.map((schema) => schema.safeParse(variables, { error: explain }));
  for (const { path, message } of results.flatMap(({ error }) => error?.issues ?? [])) {
    const name = String(path[0] ?? '');
    const fault = describe(name, variables[name] !== undefined, message.replace(/\.$/, ''));
    if (!faults.has(name || fault)) faults.set(name || fault, fault);
  }
  if (faults.size === 0) return results.map(({ data }) => data) as T;
  const lines = [...faults.values()].map((fault) => `  ${fault}.\n`).join('');
  throw new Error(`The configuration is not valid:\n${lines}Correct the environment and start again.`);
}

/** Reads a file only when a schema asks for its variable: other programs' variables end in `_FILE` too. */
function withFiles(env: Environment, faults: Map<string, string>): Environment {
  const set = Object.fromEntries(Object.entries(env).filter(([, value]) => value));
  const read = (name: string) => {
    const file = set[`${name}_FILE`];
    if (file === undefined) return set[name];
    if (name in set) faults.set(name, `${name} and ${name}_FILE are both set. Keep one of them`);
    try {
      return readFileSync(file, 'utf8').replace(/^\uFEFF|\r?\n$/g, '') || undefined;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      faults.set(name, `${name}_FILE must name a file that this user can read (${code})`);
      return undefined;
    }
  };
  return new Proxy(set, {
    get: (_, name) => (typeof name === 'string' ? read(name) : undefined),
    has: (_, name) => typeof name === 'string' && read(name) !== undefined,
  });
}

function describe(name: string, isSet: boolean, message: string): string {
  if (!name) return message;
  const isPredicate = /^(must|is) /.test(message);
  if (isSet) return isPredicate ? `${name} ${message}` : `${name}: ${message}`;
  return `${name} is not set. ${isPredicate ? 'It ' : ''}${message}`;
}

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type':
      return issue.expected === 'int' ? 'must be a whole number' : `must be a ${issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    default:
      return undefined;
  }
}
