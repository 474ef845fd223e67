import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { eventually, tempFolder } from '@holdpoint/testing';
import { claimOf, request } from '../api.fixture';
import { CliProcess } from '../cli.fixture';

/** Someone with a folder, the CLI and a running stack. */
export class Auditor {
  readonly admin;
  readonly agent;
  private readonly cwd = tempFolder();

  constructor(private readonly stack) {
    this.admin = new Holdpoint({ url: stack.url, token: stack.adminToken });
    this.agent = new Holdpoint({ url: stack.url, token: stack.agentToken });
  }

  run = (...args) => new CliProcess(args, { cwd: this.cwd, env: { HOLDPOINT_DATA: this.stack.folder } }).done;
  json = async (...args) => JSON.parse((await this.run(...args, '--json')).stdout);
  /** With no credentials, and so no server. */
  offline = (...args) => new CliProcess(args, { cwd: this.cwd, env: { HOLDPOINT_DATA: this.cwd } }).done;
  read = (name) => readFileSync(join(this.cwd, name), 'utf8');
  write = (name, content) => writeFileSync(join(this.cwd, name), content);

  /** Opens a gate, has it decided, and claims it if it is approved. */
  async gate(ask, verdict = 'approve', fields = {}) {
    const { id } = await this.agent.openGate(request({ ask, ...fields }));
    const gate = await this.admin.decideGate(id, { verdict });
    return gate.claimBy ? this.agent.claimGate(id, claimOf(ask)) : gate;
  }

  /** The state, once a checkpoint covers the whole log. */
  signed() {
    return eventually(async () => {
      const state = await this.admin.getAuditState();
      expect(state.checkpoint.size).toBe(state.logSize);
      return state;
    });
  }

  /** Waits for a whole comparison that began after now. */
  async compared() {
    for (let round = 0; round < 2; round++) {
      const { comparison } = await this.signed();
      await eventually(async () => expect((await this.signed()).comparison).not.toEqual(comparison));
    }
    return this.admin.getAuditState();
  }

  brokerFilesWith(text) {
    return readdirSync(join(this.stack.folder, 'nats', 'store'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
      .map(({ name }) => name);
  }

  async killAndWipeBroker() {
    const { server, folder } = this.stack;
    await server.stop('SIGKILL');
    // The broker may outlive its parent. The next start ends it, and the new one finds no store.
    rmSync(join(folder, 'nats', 'store'), { recursive: true, maxRetries: 5 });
    await server.start();
  }
}
