import { isIP } from 'node:net';
import type { Card, Destination, Notice, NoticePlatform, SendOptions } from '@holdpoint/cards';
import { Email as Address } from '@holdpoint/contracts';
import { createTransport } from 'nodemailer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import { failureOf } from './failures';
import { fits } from './html';
import { CHOICES_PATH, messageOf } from './message';
import type { EmailSettings } from './settings';

const TIMEOUTS = {
  dnsTimeout: 8000,
  connectionTimeout: 8000,
  greetingTimeout: 15_000,
  socketTimeout: 30_000,
};
/** With its name, a header's first line stays within 76 characters. */
const ENCODED_WORD_UNITS = 52;

export class Email implements NoticePlatform {
  /** Each message has a connection of its own, and servers allow only a few at once. */
  readonly pace = { everyMs: 250, burst: 3 };
  readonly fits = fits;
  readonly gathering;
  private readonly transport;
  private readonly site: string;
  private readonly from: string;

  constructor(settings: EmailSettings) {
    const server = settings.HOLDPOINT_SMTP_URL;
    this.site = settings.HOLDPOINT_PUBLIC_URL;
    this.from =
      settings.HOLDPOINT_EMAIL_FROM ?? Address.safeParse(server.auth?.user).data ?? senderAt(this.site);
    this.transport = createTransport({ ...server, ...TIMEOUTS });
    this.gathering = { forMs: settings.HOLDPOINT_EMAIL_GATHER_SECONDS * 1000, send: this.mail.bind(this) };
  }

  /** A busy agent costs its person one message a minute. */
  paceOf() {
    return { everyMs: 60_000, burst: 5 };
  }

  async send(destination: Destination, card: Card, { key, path = '/' }: SendOptions): Promise<string> {
    await this.mail(destination, [{ card, path }], key);
    return key;
  }

  private async mail({ address }: Destination, notices: Notice[], key: string): Promise<void> {
    const { subject, text, html } = messageOf(notices, this.site);
    const message = {
      from: { name: 'Holdpoint', address: this.from },
      to: { name: '', address: address! },
      // A message that is sent again has the same id, by which a mailbox knows the duplicate.
      messageId: `<${key}@${this.from.split('@')[1]}>`,
      headers: {
        // Always encoded: left as ASCII, an agent's `=?utf-8?…?=` would be decoded by the reader's program.
        Subject: { prepared: true, foldLines: true, value: encodeWord(subject, 'Q', ENCODED_WORD_UNITS) },
        'Auto-Submitted': 'auto-generated',
        'X-Auto-Response-Suppress': 'All',
        'List-Unsubscribe': { prepared: true, value: `<${this.site}${CHOICES_PATH}>` },
      },
      text,
      html,
    };
    await this.transport.sendMail(message).catch((error: Error) => Promise.reject(failureOf(error)));
  }
}

function senderAt(site: string): string {
  const host = new URL(site).hostname;
  return `holdpoint@${isIP(host) || host.startsWith('[') ? 'localhost' : host}`;
}
