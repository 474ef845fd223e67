// Which database a data folder has, or gets.
import { z } from 'zod';
import { NoBinary } from './binaries/binary';
import type { Environment } from './given';
import { hasPglite, startPglite } from './pglite/start';
import { findPostgres, hasPostgres, startPostgres } from './postgres/start';
import type { ChildServer, ServerOptions } from './private-server';

export type Engine = 'postgres' | 'pglite';

export interface EngineOptions extends ServerOptions {
  env: Environment;
  /** `--embedded`. */
  embedded?: boolean;
}

export const LauncherSettings = z.object({
  HOLDPOINT_EMBEDDED_FALLBACK: z
    .enum(['true', 'false'])
    .default('true')
    .describe('Whether `holdpoint up` runs embedded where it can get no Postgres or NATS, or fails instead.'),
});

export function mayFallBack({ env }: EngineOptions): boolean {
  const { data } = LauncherSettings.safeParse({
    HOLDPOINT_EMBEDDED_FALLBACK: env.HOLDPOINT_EMBEDDED_FALLBACK || undefined,
  });
  if (!data) throw new Error('HOLDPOINT_EMBEDDED_FALLBACK must be true or false.');
  return data.HOLDPOINT_EMBEDDED_FALLBACK === 'true';
}

export function refuseBeside({ env, embedded }: EngineOptions, ...variables: string[]): void {
  const set = variables.flatMap((name) => [name, `${name}_FILE`]).find((name) => env[name]);
  if (embedded && set)
    throw new Error(
      `--embedded uses no outside server, but ${set} is set. Unset it, or leave out --embedded.`,
    );
}

/** Undefined for a folder that has no database yet. */
export function folderEngine(folder: string): Engine | undefined {
  if (hasPostgres(folder) && hasPglite(folder)) {
    throw new Error(
      `${folder} has two databases, in postgres/ and pglite/. Move away the one that is not its own.`,
    );
  }
  if (hasPostgres(folder)) return 'postgres';
  return hasPglite(folder) ? 'pglite' : undefined;
}

/** A folder keeps its engine: another would start on an empty log. */
export async function chooseEngine(options: EngineOptions): Promise<Engine> {
  const { folder, embedded, progress } = options;
  const isLastResort = mayFallBack(options);
  const engine = folderEngine(folder);
  if (embedded && engine === 'postgres') {
    throw new Error(
      `${folder} holds a Postgres database, and a data folder keeps its engine. Leave out --embedded, or choose ` +
        'another folder with --data. `holdpoint admin backup` and `restore` move data between the two.',
    );
  }
  if (engine || embedded) return engine ?? 'pglite';
  try {
    await findPostgres(options);
    return 'postgres';
  } catch (error) {
    if (!(error instanceof NoBinary) || !isLastResort) throw error;
    progress?.(`${error.message}\nUsing the embedded database instead.`);
    return 'pglite';
  }
}

export const startEngine = (engine: Engine, options: ServerOptions): Promise<ChildServer> =>
  engine === 'pglite' ? startPglite(options) : startPostgres(options);
