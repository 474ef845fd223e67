import type { Bus } from '@holdpoint/bus';
import { Holdpoint } from '@holdpoint/client';
import {
  type Audience,
  type CardFacts,
  type Delivery,
  notifierCommands,
  type NotifierCommands,
  ProblemError,
  type ReplyOf,
} from '@holdpoint/contracts';
import { brief } from './card/text';
import type { Account } from './platform';

const orIf =
  <T>(code: ProblemError['code'], value: T) =>
  (error: unknown): T => {
    if (error instanceof ProblemError && error.code === code) return value;
    throw error;
  };

/** What a notifier asks of gate-service. What is not found, as after a restored backup, is undefined. */
export class GateService {
  private readonly commands: NotifierCommands;

  constructor(
    private readonly bus: Bus,
    private readonly platform: string,
  ) {
    this.commands = notifierCommands(platform);
  }

  facts(workspace: string, gateId: string): Promise<CardFacts | 'erased' | undefined> {
    return this.bus
      .request(this.commands.readCardFacts, { workspace, gateId, platform: this.platform })
      .catch(orIf('erased', 'erased' as const))
      .catch(orIf('not_found', undefined));
  }

  audience(workspace: string, taskId: string): Promise<Audience | 'erased' | undefined> {
    return this.bus
      .request(this.commands.readAudience, { workspace, taskId, platform: this.platform })
      .catch(orIf('erased', 'erased' as const))
      .catch(orIf('not_found', undefined));
  }

  async *pending(): AsyncGenerator<{ workspace: string; gateId: string }> {
    const { listPending } = this.commands;
    let cursor: string | null = null;
    do {
      const page: ReplyOf<typeof listPending> = await this.bus.request(listPending, { cursor });
      yield* page.gates;
      cursor = page.nextCursor;
    } while (cursor !== null);
  }

  async pendingAmong(workspace: string, gateIds: string[]): Promise<Set<string>> {
    const among = { workspace, gateIds };
    const { gates } = await this.bus.request(this.commands.listPending, { cursor: null, among });
    return new Set(gates.map(({ gateId }) => gateId));
  }

  /** Unless the gate says that already. */
  async report(
    workspace: string,
    { gate }: CardFacts,
    told: Omit<Delivery, 'at' | 'platform'>,
  ): Promise<void> {
    const detail = told.detail && brief(told.detail, 500);
    const delivery = { ...told, detail, to: brief(told.to, 300), platform: this.platform };
    const known = gate.deliveries?.find(
      ({ platform, chat }) => platform === this.platform && chat === told.chat,
    );
    if (known?.status === told.status && known.detail === detail) return;
    await this.bus
      .request(this.commands.reportDelivery, { workspace, gateId: gate.id, delivery })
      .catch(orIf('erased', {}));
  }

  async image(
    workspace: string,
    gateId: string,
    imageId: string,
  ): Promise<{ type: string; bytes: Buffer } | undefined> {
    const chunks: Buffer[] = [];
    for (let offset = 0; ;) {
      const part = await this.bus
        .request(this.commands.readImage, { workspace, gateId, imageId, offset })
        .catch(orIf('not_found', undefined));
      if (!part?.chunk) return undefined;
      const chunk = Buffer.from(part.chunk, 'base64');
      chunks.push(chunk);
      if ((offset += chunk.length) >= part.bytes) return { type: part.type, bytes: Buffer.concat(chunks) };
    }
  }

  link(account: Account, chat: string, code: string) {
    return this.bus.request(this.commands.linkAccount, { account: this.named(account), chat, code });
  }

  unlink(account: Account) {
    return this.bus.request(this.commands.unlinkAccount, { account: this.named(account) });
  }

  async reportRefusal(account: Account, gateId: string): Promise<void> {
    await this.bus.request(this.commands.reportRefusal, { account: this.named(account), gateId });
  }

  /** The ordinary client, whose requests go over the bus as the person whom the account is linked to. */
  clientOf(account: Account): Holdpoint {
    const overBus = async (url: string, init: { method: 'GET' | 'POST' | 'DELETE'; body?: string }) => {
      const { pathname, search } = new URL(url);
      const request = {
        account: this.named(account),
        method: init.method,
        path: pathname + search,
        body: init.body,
      };
      const { status, body } = await this.bus.request(this.commands.callAsAccount, request);
      return new Response(body || null, { status });
    };
    // The client insists on an address and a token, and neither leaves this function.
    return new Holdpoint({
      url: 'http://gate-service.invalid',
      token: 'unused',
      fetch: overBus as typeof fetch,
    });
  }

  private named({ id, name }: Account) {
    return { platform: this.platform, id, name: brief(name, 200) };
  }
}
