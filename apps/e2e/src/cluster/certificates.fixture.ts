import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { tempFolder } from '@holdpoint/testing';

/** The paths of two PEM files. */
export interface Pair {
  cert: string;
  key: string;
}

function make(name: string, options: string[]): Pair {
  const folder = tempFolder();
  const pair = { cert: join(folder, 'cert.pem'), key: join(folder, 'key.pem') };
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', pair.key];
  const cert = ['-x509', '-days', '1', '-subj', `/CN=${name}`, '-out', pair.cert];
  try {
    execFileSync('openssl', ['req', ...key, ...cert, ...options], { stdio: 'pipe' });
  } catch (cause) {
    throw new Error('This test needs OpenSSL 3 on PATH (apt-get install openssl).', { cause });
  }
  return pair;
}

export const authority = (name: string) => make(name, []);

/** `hosts` is as OpenSSL writes it: `IP:127.0.0.1,DNS:localhost`. */
export const issue = (by: Pair, name: string, hosts = `DNS:${name}`) =>
  make(name, [
    ...['-CA', by.cert, '-CAkey', by.key],
    ...['-addext', 'basicConstraints=CA:FALSE', '-addext', `subjectAltName=${hosts}`],
  ]);
