import { Email } from '@holdpoint/contracts';
import { isLoopback } from '@holdpoint/contracts/loopback';
import { PublicUrl, wholeNumber } from '@holdpoint/service';
import { z } from 'zod';

const SMTP_URL =
  'must be a URL such as smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465, with any / ? # or % in the password written as %2F %3F %23 or %25, and with no option but ?requireTLS=true or false';

/** Not nodemailer's own reading, where an option may log each message or run a program. */
function serverOf(text: string) {
  const { protocol, hostname, port, username, password, pathname, search, hash } = new URL(text.trim());
  const required = /^(?:\?requireTLS=(true|false))?$/.exec(search);
  if (!/^smtps?:$/.test(protocol) || !hostname || pathname.length > 1 || hash || !required) throw new Error();
  const host = hostname.replace(/^\[|\]$/g, '').toLowerCase();
  // On port 465 a server speaks TLS from the start, whatever the URL says.
  const secure = protocol === 'smtps:' || port === '465';
  const requireTLS = required[1] ? required[1] === 'true' : !isLoopback(host);
  return {
    host,
    port: Number(port) || (secure ? 465 : 587),
    secure,
    requireTLS,
    // Where plain text would do, so will a certificate that a local relay made for itself.
    tls: { rejectUnauthorized: requireTLS },
    auth: username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined,
  };
}

export const EmailSettings = z.object({
  HOLDPOINT_SMTP_URL: z
    .string(SMTP_URL)
    .transform((text, context) => {
      try {
        return serverOf(text);
      } catch {
        context.addIssue(SMTP_URL);
        return z.NEVER;
      }
    })
    .describe(
      'The mail server, as `smtp://USER:PASSWORD@HOST:587` or `smtps://…`, which turns the notifier on under `up`.',
    ),
  HOLDPOINT_EMAIL_FROM: z
    .string()
    .trim()
    .pipe(Email)
    .optional()
    .describe(
      "The sender's address. By default the SMTP user if that is one, and else `holdpoint@` the public URL's host.",
    ),
  HOLDPOINT_EMAIL_GATHER_SECONDS: wholeNumber(0, 3600)
    .default(10)
    .describe('How long a message waits for more gates to join it.'),
  HOLDPOINT_PUBLIC_URL: PublicUrl.describe('Where people reach the web app, for the links in each message.'),
});
export type EmailSettings = z.infer<typeof EmailSettings>;
