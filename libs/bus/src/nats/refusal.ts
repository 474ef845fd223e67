import { ErrorCode, type NatsError } from 'nats';

/** Why the first connection failed, and what to do about it. */
export function refusal(url: string, cause: NatsError): Error {
  const [why, remedy] = explain(cause);
  return new Error(`Cannot use NATS at ${url}: ${why}. ${remedy}`, { cause });
}

function explain({ code, message }: NatsError): [why: string, remedy: string] {
  if ([ErrorCode.AuthorizationViolation, ErrorCode.BadAuthentication].includes(code as ErrorCode))
    return ['it refused the credentials', 'Check the user and password in NATS_URL.'];
  return [message.toLowerCase().replaceAll('_', ' '), 'Check that it is running and that NATS_URL is right.'];
}
