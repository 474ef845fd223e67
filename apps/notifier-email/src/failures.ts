import { ChatFailure } from '@holdpoint/cards';

interface SmtpError extends Error {
  code?: string;
  originalCode?: string;
  command?: string;
  responseCode?: number;
  response?: string;
}

const BAD_TLS = /certificate|altnames|wrong version number|packet length too long/i;

/** It is shown on the gate, so it has the server's codes but not its words, which may quote an address. */
export function failureOf(error: SmtpError): ChatFailure {
  const { code, originalCode, command, responseCode = 0, response = '', message } = error;
  const status =
    /^\d{3}(?:[ -]\d\.\d{1,3}\.\d{1,3})?/.exec(response)?.[0] ?? originalCode ?? code ?? 'unknown';
  const misconfigured = (what: string, remedy: string) =>
    new ChatFailure('misconfigured', `The mail server ${what} (${status}). ${remedy}.`);

  if (responseCode >= 400 && responseCode < 500 && command !== 'STARTTLS')
    return new ChatFailure('outage', `The mail server is taking no mail for now (${status}).`);
  if (code === 'EAUTH' || code === 'ENOAUTH' || responseCode === 530)
    return misconfigured('did not accept the sign-in', 'Check the user and password in HOLDPOINT_SMTP_URL');
  if (command === 'STARTTLS' && responseCode)
    return misconfigured(
      'offers no encryption',
      'Use another port in HOLDPOINT_SMTP_URL, or on a network that you trust add ?requireTLS=false',
    );
  if (!responseCode && BAD_TLS.test(message))
    return misconfigured(
      'has no TLS that can be trusted',
      'Check the scheme, host and port in HOLDPOINT_SMTP_URL, or give its authority in NODE_EXTRA_CA_CERTS',
    );
  if (!responseCode)
    return new ChatFailure('outage', `The mail server in HOLDPOINT_SMTP_URL did not answer (${status}).`);
  if (command === 'RCPT TO')
    return new ChatFailure(
      'unreachable',
      `The mail server refused the recipient (${status}). Check that address, and that the server relays for Holdpoint.`,
    );
  if (command === 'MAIL FROM')
    return misconfigured('refused the sender', 'Set HOLDPOINT_EMAIL_FROM to an address that it allows');
  return new ChatFailure('refused', `The mail server refused the message (${status}). Its own log says why.`);
}
