// The servers that the environment names.
import { readFileSync } from 'node:fs';
import { errorCode } from './files';
import type { PrivateServer } from './private-server';

export type Environment = Record<string, string | undefined>;

export function givenServer(env: Environment, variable: string, title: string): PrivateServer | undefined {
  const url = setting(env, variable);
  if (!url) return undefined;
  return { url, description: `${title} from ${variable}${addressIn(url)}`, stop: () => Promise.resolve() };
}

/** Says nothing where a stray character in a password could make a part of it pass for the host. */
function addressIn(url: string): string {
  const address = /^\w+:\/\/(?:[^@/?#]*@)?([\w.-]+(?::\d+)?)(?:[/?][^@]*)?$/.exec(url)?.[1];
  return address ? `, on ${address}` : '';
}

function setting(env: Environment, variable: string): string | undefined {
  const path = env[`${variable}_FILE`];
  if (!path) return env[variable];
  if (env[variable]) throw new Error(`${variable} and ${variable}_FILE are both set. Keep one.`);
  let text: string;
  try {
    text = readFileSync(path, 'utf8').trim();
  } catch (error) {
    throw new Error(`Cannot read the file that ${variable}_FILE names (${errorCode(error)}).`, {
      cause: error,
    });
  }
  // Falling back to a private server would quietly start on an empty log.
  if (!text) throw new Error(`The file that ${variable}_FILE names is empty. Put the URL in it.`);
  return text;
}
