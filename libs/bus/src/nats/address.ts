import type { ConnectionOptions } from 'nats';

export interface BrokerAddress {
  /** Without credentials. */
  url: string;
  options: Pick<ConnectionOptions, 'servers' | 'user' | 'pass' | 'token' | 'tls'>;
}

// A comma that comes before an "@" is part of a password.
const BETWEEN_SERVERS = /,(?![^/]{0,1000}@)/;

/** nats.js ignores the credentials in a URL, so they are taken out here. The first ones serve for every server. */
export function parseAddress(text: string): BrokerAddress {
  const urls = text.split(BETWEEN_SERVERS).map((server) => parseServer(server.trim()));
  const { username = '', password = '' } = urls.find((url) => url.username) ?? {};
  const [user, pass] = [decode(username), decode(password)];
  return {
    url: urls.map(({ protocol, host }) => `${protocol}//${host}`).join(','),
    options: {
      servers: urls.map(({ host }) => host),
      ...(pass ? { user, pass } : user && { token: user }),
      ...(urls.some(({ protocol }) => protocol === 'tls:') && { tls: {} }),
    },
  };
}

function parseServer(server: string): URL {
  const withScheme = server.includes('://') ? server : `nats://${server}`;
  if (!URL.canParse(withScheme)) throw malformed();
  const url = new URL(withScheme);
  // An unescaped "/", "?" or "#" in a password ends the host early, and the rest would be shown as the address.
  const hasRest = url.pathname.length > 1 || url.search || url.hash;
  if (!['nats:', 'tls:'].includes(url.protocol) || !url.hostname || hasRest) throw malformed();
  return url;
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw malformed();
  }
}

const malformed = () =>
  new Error(
    'NATS_URL is malformed. Write it as nats://USER:PASSWORD@HOST:4222 (or tls://), with commas between servers, ' +
      'and percent-encode any / ? # or % in the password.',
  );
