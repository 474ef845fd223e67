import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { credentialsIn, eventually, freePort, ServerProgram, tempFolder } from '@holdpoint/testing';
import { Admin, APPROVE, request, User } from '../api.fixture';
import { holdpoint } from '../servers.fixture';

/** A data folder, `holdpoint up` on it, and its operator. */
export class Site {
  readonly folder = tempFolder();
  admin;
  agent;
  server;

  constructor(
    private readonly env = {},
    private readonly upOptions = [],
  ) {}

  async start() {
    const port = this.server ? 0 : await freePort();
    const args = ['up', '--data', this.folder, '--port', `${port}`, ...this.upOptions];
    this.server ??= new ServerProgram(args, this.env, `http://127.0.0.1:${port}`);
    await this.server.start();
    const credentials = credentialsIn(this.folder);
    this.admin = new Admin(credentials);
    this.agent = new User(credentials.url, credentials.agentToken, 'default');
  }

  stop = () => this.server?.stop();
  restart = () => this.stop().then(() => this.start());
  operate = (...args) => holdpoint(['admin', ...args, '--data', this.folder], this.env);

  /** The request, and its gate's id. */
  async approved(fields = {}, decision = {}) {
    const call = request(fields);
    const { id } = await this.agent.openGate(call);
    await this.admin.decideGate(id, { ...APPROVE, ...decision });
    return { id, call };
  }

  /** A checkpoint of the whole log. */
  async checkpoint() {
    await eventually(
      async () => {
        const { checkpoint, logSize, alerts } = await this.admin.getAuditState();
        expect(checkpoint.size).toBe(logSize);
        expect(alerts.filter(({ endedAt }) => !endedAt)).toEqual([]);
      },
      { timeoutMs: 60_000 },
    );
    return this.admin.getCheckpoint();
  }

  key = () => this.admin.getVerifierKey();

  /** Exports the log, and gives a function that verifies it offline with some keys and kept checkpoints. */
  async exported() {
    const folder = tempFolder();
    const [log, against] = [join(folder, 'log.ndjson'), join(folder, 'kept.txt')];
    await this.checkpoint();
    const { exitCode, stderr } = await holdpoint(['audit', 'export', log], { HOLDPOINT_DATA: this.folder });
    if (exitCode !== 0) throw new Error(stderr);
    return (keys, kept) => {
      writeFileSync(against, kept.join(''));
      const options = [...keys.flatMap((key) => ['--key', key]), '--against', against];
      return holdpoint(['audit', 'verify', log, ...options], { HOLDPOINT_DATA: folder });
    };
  }
}

/** What `holdpoint` gave, as `toMatchObject` takes it. */
export const done = (text = '') => ({ exitCode: 0, stdout: expect.stringMatching(text) });
export const refused = (exitCode, text) => ({ exitCode, stderr: expect.stringMatching(text) });
