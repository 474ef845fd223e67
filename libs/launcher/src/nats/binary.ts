import { join } from 'node:path';
import { HOMEBREW_PREFIXES, obtainBinary, type Binary } from '../binaries/binary';
import type { Progress } from '../progress';

const OLDEST_VERSION = '2.9';

export function natsBinary(progress?: Progress): Promise<Binary> {
  return obtainBinary(
    {
      title: `NATS ${OLDEST_VERSION} or later`,
      program: 'nats-server',
      folders: (root) =>
        ['usr/sbin', 'usr/bin', ...HOMEBREW_PREFIXES.map((prefix) => `${prefix}/bin`)].map((each) =>
          join(root, each),
        ),
      accepts: ({ version }) =>
        /^\d/.test(version) && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0,
      aptPackage: 'nats-server',
      remedy: 'Install it (apt-get install nats-server, or brew install nats-server), or set NATS_URL.',
    },
    progress,
  );
}
