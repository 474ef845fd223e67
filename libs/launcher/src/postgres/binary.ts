import { dirname, join } from 'node:path';
import { HOMEBREW_PREFIXES, obtainBinary, type Binary, type Progress } from '../binaries/binary';
import { entriesOf, isExecutable } from '../binaries/run';
import type { Cluster } from './cluster';

const OLDEST_MAJOR = 14;

export const initdbOf = (postgres: Binary) => ({ ...postgres, path: join(dirname(postgres.path), 'initdb') });

/** A cluster that exists can be run only by the major version that made it. */
export function postgresBinary({ major, user, data }: Cluster, progress?: Progress): Promise<Binary> {
  const aptPackage = major ? `postgresql-${major}` : 'postgresql';
  const install = `Install it (apt-get install ${aptPackage}, or brew install postgresql@${major ?? 17})`;
  return obtainBinary(
    {
      title: major ? `Postgres ${major}` : `Postgres ${OLDEST_MAJOR} or later`,
      program: 'postgres',
      folders: (root) =>
        [
          ...entriesOf(join(root, 'usr/lib/postgresql'), /^\d/),
          ...entriesOf(join(root, 'usr'), /^pgsql-/),
          ...HOMEBREW_PREFIXES.flatMap((prefix) => entriesOf(join(root, prefix, 'opt'), /^postgresql(@|$)/)),
        ].map((folder) => join(folder, 'bin')),
      accepts(binary) {
        const found = Number.parseInt(binary.version);
        return major ? found === major : found >= OLDEST_MAJOR && isExecutable(initdbOf(binary).path);
      },
      user,
      aptPackage,
      condaPackage: major ? `postgresql=${major}` : 'postgresql',
      remedy: major
        ? `No other version can open the database in ${data}. ${install}.`
        : `${install}, or set DATABASE_URL.`,
    },
    progress,
  );
}
