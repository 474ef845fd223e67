import { Bus, InProcessBus, NoResponders } from '@holdpoint/bus';
import { COMMANDS, type NatsUser, ProblemError, runnerNames } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { refillAfter } from '@holdpoint/event-log';
import { runnerUserConfig } from '@holdpoint/launcher';
import { Background, Logger } from '@holdpoint/service';
import { Inject, Injectable } from '@nestjs/common';
import { Authority, type Caller, newPassword, originOf } from '../callers';
import { agentStream, Directories, directoryIn, entryNamed } from '../directory';
import { SETTINGS, type Settings } from '../settings';

const CHECK_CONSUMERS_EVERY_MS = 5000;

/** Gives runners their own NATS users. A runner may not make a consumer, so its one consumer is kept for it here. */
@Injectable()
export class NatsUsers extends Background {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly bus: Bus,
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    logger: Logger,
  ) {
    super('runner consumers', CHECK_CONSUMERS_EVERY_MS, logger);
  }

  override onModuleInit(): void {
    this.bus.onReconnect(() => this.repeater.nudge());
    super.onModuleInit();
  }

  protected async repeat(): Promise<void> {
    for (const { workspace, entry } of await this.directories.everywhere('nats-user'))
      await this.addConsumer(workspace, entry.agent);
  }

  async issue(caller: Caller, agent: string): Promise<NatsUser> {
    if (this.bus instanceof InProcessBus) {
      throw new ProblemError(
        'invalid_request',
        'This Holdpoint runs on the embedded bus, which has no NATS for a runner to connect to. ' +
          "Use the agent's token over HTTP, or start Holdpoint with NATS_URL.",
      );
    }
    const { workspace } = caller;
    await this.record(caller, agent, 'holdpoint.nats-user.issued.v1');
    await this.addConsumer(workspace, agent);
    const user = { workspace, agent, password: newPassword() };
    const url = await this.setOnOwnBroker(user);
    const config = url === undefined ? runnerUserConfig(user) : null;
    return { url: url ?? this.bus.url, ...runnerNames(workspace, agent), password: user.password, config };
  }

  /** The broker goes first, so that the log never says "revoked" of a user that still works on ours. */
  async revoke(caller: Caller, agent: string): Promise<void> {
    const { workspace } = caller;
    const directory = this.directories.of(workspace);
    await entryNamed(directory, 'agent', agent);
    if (!(await directory.find('nats-user', agent))) return;
    await this.setOnOwnBroker({ workspace, agent, password: null });
    await this.record(caller, agent, 'holdpoint.nats-user.revoked.v1');
    await this.bus.eventStream(workspace).removeRunnerConsumer(agent);
  }

  private async addConsumer(workspace: string, agent: string): Promise<void> {
    const stream = this.bus.eventStream(workspace);
    const startAfter = () => refillAfter(this.database, workspace, this.settings.HOLDPOINT_STREAM_MAX_EVENTS);
    await stream.lastPosition({ startAfter });
    await stream.addRunnerConsumer(agent);
  }

  /** Returns the broker's address, or undefined where the broker is not one that `holdpoint up` runs. */
  private async setOnOwnBroker(user: { workspace: string; agent: string; password: string | null }) {
    try {
      const { url } = await this.bus.request(COMMANDS.setRunnerUser, user, { timeoutMs: 10_000 });
      // The user and password are fields of their own, and some clients misread an address that holds them.
      return `nats://${new URL(url).host}`;
    } catch (error) {
      if ((error as Error).cause instanceof NoResponders) return undefined;
      throw error;
    }
  }

  private record(
    caller: Caller,
    agent: string,
    type: `holdpoint.nats-user.${'issued' | 'revoked'}.v1`,
  ): Promise<void> {
    return this.authority.commit(caller, async (unit) => {
      const found = await entryNamed(directoryIn(unit), 'agent', agent);
      await unit.record(type, found.id, { ...originOf(caller), agent }, agentStream(agent));
    });
  }
}
