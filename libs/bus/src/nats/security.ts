import { readFileSync } from 'node:fs';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import { type ConnectionOptions, credsAuthenticator } from 'nats';
import type { BrokerAddress } from './address';

/** Paths. Each file is read at every connection, so a renewed certificate needs no restart. */
export interface SecurityFiles {
  ca?: string;
  cert?: string;
  key?: string;
  creds?: string;
}

/** Any certificate makes TLS a requirement, whatever the URL's scheme. */
export function securityOptions(address: BrokerAddress, files: SecurityFiles): ConnectionOptions {
  const { ca, cert, key, creds } = files;
  const tls = { caFile: ca, certFile: cert, keyFile: key, checkServerIdentity: namesAHostOf(address) };
  return {
    ...((address.options.tls ?? ca ?? cert) && { tls }),
    ...(creds && { authenticator: credsAuthenticator(() => readFileSync(creds)) }),
  };
}

/** The client checks a server that it dials by IP address against "localhost", so the check is made here instead. */
function namesAHostOf({ url }: BrokerAddress) {
  const hosts = url.split(',').map((server) => new URL(server).hostname.replace(/^\[|\]$/g, ''));
  return (_dialled: string, certificate: PeerCertificate): Error | undefined => {
    const faults = hosts.map((host) => checkServerIdentity(host, certificate));
    return faults.every(Boolean) ? faults[0] : undefined;
  };
}
