import assert from 'node:assert/strict';
import { createECDH, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type { Holdpoint } from '@holdpoint/client';
import type { PushMessage, PushSubscription } from '@holdpoint/contracts';
import { eventually } from '../eventually';
import { checkVapid, decrypt } from './decrypt';

const MOST_BYTES = 4096;

type Received = PushMessage & { topic: string; urgency: string };
type Answer = [status: number, headers?: OutgoingHttpHeaders];

/** One browser's subscription, and what it has decrypted. */
export class Device {
  readonly messages: Received[] = [];
  readonly subscription: PushSubscription;
  /** What the service answers in place of taking a message. */
  failure: Answer | undefined;
  private readonly pair = createECDH('prime256v1');
  private readonly auth = randomBytes(16);

  constructor(
    endpoint: string,
    private readonly serverKey: string,
  ) {
    const keys = { p256dh: this.pair.generateKeys('base64url'), auth: this.auth.toString('base64url') };
    this.subscription = { endpoint, keys };
  }

  unsubscribe(): void {
    this.failure = [410];
  }

  about({ id }: { id: string }): Received[] {
    return this.messages.filter(({ path }) => path.endsWith(id));
  }

  /** Waits for that many messages about a gate or a task, and gives the last. */
  gets(subject: { id: string }, count = 1): Promise<Received> {
    return eventually(() => this.about(subject)[count - 1] ?? assert.fail(`Push ${count} has not come.`));
  }

  /** Throws for whatever RFC 8030, 8291 or 8292 forbids. */
  take({ method, headers }: IncomingMessage, body: Buffer): Answer {
    const { authorization = '', ttl, topic = '', urgency = 'normal' } = headers;
    assert.deepEqual([method, headers['content-encoding']], ['POST', 'aes128gcm']);
    assert.match(String(ttl), /^\d+$/);
    assert.match(String(topic), /^[\w-]{0,32}$/);
    assert.match(String(urgency), /^(very-low|low|normal|high)$/);
    assert(body.length <= MOST_BYTES, 'The message is too large');
    checkVapid(authorization, this.serverKey, new URL(this.subscription.endpoint).origin);
    if (this.failure) return this.failure;
    const message = JSON.parse(decrypt(body, this.pair, this.auth)) as PushMessage;
    this.messages.push({ ...message, topic: String(topic), urgency: String(urgency) });
    return [201];
  }
}

/** A push service on loopback. It holds the devices' private keys too, so it reads what they would. */
export class FakePushService {
  readonly env = {
    HOLDPOINT_PUSH_KEY: randomBytes(32).toString('hex'),
    HOLDPOINT_PUSH_ALLOW_CIDRS: '127.0.0.1',
  };
  /** Why each request was refused that broke the protocol. */
  readonly violations: string[] = [];
  requests = 0;
  private readonly devices = new Map<string, Device>();
  private readonly server = createServer((request, response) => {
    this.requests++;
    void buffer(request)
      .then((body): Answer => this.devices.get(request.url!)?.take(request, body) ?? [404])
      .catch((error: Error): Answer => (this.violations.push(error.message), [400]))
      .then((answer) => response.writeHead(...answer).end());
  });

  static async start(): Promise<FakePushService> {
    const service = new FakePushService();
    await once(service.server.listen(0, '127.0.0.1'), 'listening');
    return service;
  }

  subscribe(serverKey: string): Device {
    const path = `/push/${randomBytes(16).toString('hex')}`;
    const device = new Device(
      `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${path}`,
      serverKey,
    );
    this.devices.set(path, device);
    return device;
  }

  /** Subscribes and adds the device, as that person's browser would. */
  async deviceOf(person: Holdpoint, name = 'Phone'): Promise<Device> {
    const { pushKey } = await eventually(async () => {
      const notifications = await person.getNotifications();
      assert(notifications.pushKey, 'notifier-push is not running.');
      return notifications;
    });
    const device = this.subscribe(pushKey!);
    await person.addDevice({ name, subscription: device.subscription });
    return device;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}
