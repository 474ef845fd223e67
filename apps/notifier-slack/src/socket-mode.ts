// Reconnecting is done here. The library's own retries a missing scope for ever and in silence, and lets a failed
// attempt escape as an unhandled rejection.
import { setTimeout as delay } from 'node:timers/promises';
import { ChatFailure } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import type { SocketModeClient } from '@slack/socket-mode';
import { z } from 'zod';
import { failureOf } from './failures';
import { parseJson } from './json';
import type { SlackSettings } from './settings';
import { unlessAborted } from './unless-aborted';
import { clientOptions, SILENT, TIMEOUT_MS } from './web-api';

const LEAST_MS_BETWEEN_CONNECTIONS = 1000;

const ControlFrame = z.object({
  type: z.enum(['hello', 'disconnect']),
  num_connections: z.number().optional(),
  reason: z.string().optional(),
});

export interface Envelope {
  type: string;
  body: unknown;
  /** How often Slack has sent it before. */
  retry_num?: number;
}

interface Connection {
  client: SocketModeClient;
  /** Resolves when it has closed, or Slack has said why it will. */
  ended: Promise<string | undefined>;
}

/** Keeps one Socket Mode connection, and acknowledges each envelope before it hands it over. */
export class SocketMode {
  private current?: Connection;

  constructor(
    private readonly settings: SlackSettings,
    private readonly logger: Logger,
    private readonly onEnvelope: (envelope: Envelope) => void,
  ) {}

  /** Until `signal` aborts. Throws a `ChatFailure` if a connection cannot be made. */
  async run(signal: AbortSignal): Promise<void> {
    try {
      while (!signal.aborted) {
        const pause = delay(LEAST_MS_BETWEEN_CONNECTIONS, undefined, { ref: false });
        const previous = this.current;
        // Slack warns before it ends a connection. The old one stays until the new one is up, so no tap is lost.
        const { ended } = await this.connect(signal).finally(() => previous?.client.disconnect());
        if ((await unlessAborted(ended, signal)) === 'link_disabled')
          throw new ChatFailure(
            'misconfigured',
            'Socket Mode is off. Turn it on in the Slack app’s settings.',
          );
        await unlessAborted(pause, signal);
      }
    } finally {
      await this.current?.client.disconnect();
    }
  }

  private async connect(signal: AbortSignal): Promise<Connection> {
    const { SocketModeClient } = await import('@slack/socket-mode');
    const client = new SocketModeClient({
      appToken: this.settings.HOLDPOINT_SLACK_APP_TOKEN,
      clientOptions: clientOptions(this.settings),
      autoReconnectEnabled: false,
      logger: SILENT,
    });
    client.on('slack_event', ({ ack, ...envelope }: Envelope & { ack: () => Promise<void> }) => {
      ack().catch(() => this.logger.debug({ type: envelope.type }, 'An envelope could not be acknowledged'));
      this.onEnvelope(envelope);
    });
    const connection = { client, ended: this.watch(client) };
    this.current = connection;
    const late = delay(2 * TIMEOUT_MS, 'late', { ref: false });
    try {
      if ((await unlessAborted(Promise.race([client.start(), late]), signal)) === 'late')
        throw new DOMException('No hello', 'TimeoutError');
    } catch (error) {
      throw failureOf(error, 'HOLDPOINT_SLACK_APP_TOKEN');
    }
    return connection;
  }

  /** The library drops `hello`'s count and hangs up at once on `disconnect`, so frames pass through here first. */
  private watch(client: SocketModeClient): Connection['ended'] {
    const isReplacement = this.current !== undefined;
    const [dispatch] = client.listeners('ws_message');
    client.removeAllListeners('ws_message');
    return new Promise((resolve) => {
      client.once('disconnected', () => resolve(undefined));
      client.on('ws_message', (data: unknown, ...rest: unknown[]) => {
        const json = parseJson(String(data));
        if (!json) return;
        const frame = ControlFrame.safeParse(json).data;
        if (frame?.type === 'disconnect') resolve(frame.reason);
        // Slack may still be counting the connection that this one replaces.
        if (frame?.type === 'hello') this.greet((frame.num_connections ?? 1) - (isReplacement ? 2 : 1));
        if (!/^(warning|refresh_requested)$/.test(frame?.reason ?? '')) dispatch?.(data, ...rest);
      });
    });
  }

  private greet(others: number): void {
    if (others <= 0) return this.logger.info({}, 'Connected to Slack');
    this.logger.warn(
      { others },
      'The Slack app has a second Socket Mode connection, and Slack gives each tap to only one of them. ' +
        'Stop the other program, or give each Holdpoint its own Slack app. ' +
        'Just after a crash, it may only be the old connection.',
    );
  }
}
