import { readFileSync } from 'node:fs';
import { errorCode } from './files';
import { savedNatsUrl, startNats, type PrivateNats } from './nats/start';
import { savedPostgresUrl, startPostgres } from './postgres/start';
import type { PrivateServer, ServerOptions } from './private-server';

type Environment = Record<string, string | undefined>;

export interface Servers {
  databaseUrl: string;
  natsUrl: string;
  postgres: { description: string };
  /** Only a private broker has `setRunnerUser`. For another, give its operator `runnerUserConfig`. */
  nats: { description: string; setRunnerUser?: PrivateNats['setRunnerUser'] };
  /** Stops the private servers. */
  stop(): Promise<void>;
}

/** Uses the servers that `env` names and starts private ones for the rest. A failure leaves none running. */
export async function launchServers({
  env,
  ...options
}: ServerOptions & { env: Environment }): Promise<Servers> {
  const givenPostgres = givenServer(env, 'DATABASE_URL', 'Postgres');
  const givenNats = givenServer(env, 'NATS_URL', 'NATS');
  const starting: [Promise<PrivateServer>, Promise<PrivateServer & Partial<PrivateNats>>] = [
    givenPostgres ? Promise.resolve(givenPostgres) : startPostgres(options),
    givenNats ? Promise.resolve(givenNats) : startNats(options),
  ];
  const stop = async () => {
    await Promise.allSettled(starting.map(async (server) => (await server).stop()));
  };
  try {
    const [postgres, nats] = await Promise.all(starting);
    return {
      databaseUrl: postgres.url,
      natsUrl: nats.url,
      postgres: { description: postgres.description },
      nats: { description: nats.description, setRunnerUser: nats.setRunnerUser },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Where the folder's private servers last listened, whether or not they run now. */
export function savedServers(folder: string): { databaseUrl?: string; natsUrl?: string } {
  return { databaseUrl: savedPostgresUrl(folder), natsUrl: savedNatsUrl(folder) };
}

function givenServer(env: Environment, variable: string, title: string): PrivateServer | undefined {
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
