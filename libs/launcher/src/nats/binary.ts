import { join } from 'node:path';
import { HOMEBREW_PREFIXES, obtainBinary, type Binary, type Progress, type Wanted } from '../binaries/binary';

const OLDEST_VERSION = '2.9';
const FOLDERS = ['usr/sbin', 'usr/bin', ...HOMEBREW_PREFIXES.map((prefix) => `${prefix}/bin`)];

const NATS: Wanted = {
  title: `NATS ${OLDEST_VERSION} or later`,
  program: 'nats-server',
  folders: (root) => FOLDERS.map((each) => join(root, each)),
  accepts: ({ version }) =>
    /^\d/.test(version) && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0,
  aptPackage: 'nats-server',
  remedy: 'Install it (apt-get install nats-server, or brew install nats-server), or set NATS_URL.',
};

export const natsBinary = (progress?: Progress): Promise<Binary> => obtainBinary(NATS, progress);
