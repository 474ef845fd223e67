import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { eventually, freePort, tempFolder } from '@holdpoint/testing';
import { authority, issue } from '../cluster/certificates.fixture';

export const PASSWORD = 'p/ss#w@rd';

/** A real SMTP server on loopback. It takes no mail without STARTTLS and the password, and only for corp.test. */
export async function startMailpit({ hasTls = true } = {}) {
  const program = (process.env.PATH ?? '')
    .split(delimiter)
    .map((at) => join(at, 'mailpit'))
    .find(existsSync);
  if (!program) throw new Error('This test needs mailpit on PATH (conda-forge and brew have it).');
  const [folder, smtp, http, ca] = [tempFolder(), await freePort(), await freePort(), authority('Mail')];
  const { cert, key } = issue(ca, 'mail', 'IP:127.0.0.1');
  writeFileSync(join(folder, 'users'), `robot@corp.test:${PASSWORD}\n`);
  const tls = [
    '--smtp-tls-cert',
    cert,
    '--smtp-tls-key',
    key,
    '--smtp-require-starttls',
    '--smtp-auth-file',
    'users',
  ];
  const args = [
    ...['--smtp', `127.0.0.1:${smtp}`, '--listen', `127.0.0.1:${http}`, '--database', 'mail.db'],
    ...['--disable-version-check', '--smtp-disable-rdns', '--smtp-strict-rfc-headers', '--enable-chaos'],
    ...['--smtp-allowed-recipients', '@corp\\.test$', ...(hasTls ? tls : [])],
  ];
  const child = spawn(program, args, { cwd: folder, env: {}, stdio: 'ignore' });
  const api = async (path, init?) => {
    const response = await fetch(`http://127.0.0.1:${http}/api/v1/${path}`, init);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return path.endsWith('/raw') ? response.text() : response.json();
  };
  await eventually(() => api('messages'));

  return {
    port: smtp,
    authority: ca.cert,
    urlWith: (password = PASSWORD) =>
      `smtp://robot@corp.test:${encodeURIComponent(password)}@127.0.0.1:${smtp}?requireTLS=true`,
    /** Oldest first, as Mailpit has parsed them. */
    async mailTo(address) {
      const { messages } = await api(`search?query=${encodeURIComponent(`addressed:${address}`)}`);
      return Promise.all(
        messages
          .reverse()
          .map(async ({ ID }) => ({ ...(await api(`message/${ID}`)), raw: await api(`message/${ID}/raw`) })),
      );
    },
    /** Answers each sender with this code, or with none takes mail again. */
    refuseSenders: (code?) =>
      api('chaos', {
        method: 'PUT',
        body: JSON.stringify({ Sender: { ErrorCode: code ?? 451, Probability: code ? 100 : 0 } }),
      }),
    async stop() {
      if (child.kill()) await once(child, 'exit');
    },
  };
}
