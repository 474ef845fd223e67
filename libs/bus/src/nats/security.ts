import { readFileSync } from 'node:fs';
import { type ConnectionOptions, credsAuthenticator } from 'nats';

/** Paths. Each file is read at every connection, so a renewed certificate needs no restart. */
export interface SecurityFiles {
  ca?: string;
  cert?: string;
  key?: string;
  creds?: string;
}

/** Any certificate makes TLS a requirement, whatever the URL's scheme. */
export function securityOptions({ ca, cert, key, creds }: SecurityFiles): ConnectionOptions {
  return {
    ...((ca ?? cert) && { tls: { caFile: ca, certFile: cert, keyFile: key } }),
    ...(creds && { authenticator: credsAuthenticator(() => readFileSync(creds)) }),
  };
}
