import { ChatFailure } from '@holdpoint/cards';
import { GrammyError, HttpError } from 'grammy';

const GONE = /message to (edit|delete) not found|message can't be (edited|deleted)|MESSAGE_ID_INVALID/i;
const UNREACHABLE =
  /chat not found|not enough rights|have no rights|CHAT_WRITE_FORBIDDEN|TOPIC_CLOSED|PEER_ID_INVALID/i;

export const says = (error: unknown, words: string): boolean =>
  error instanceof GrammyError && error.description.includes(words);

/** grammY's own errors are never passed on: they hold the request, and its address holds the token. */
export function fail(error: unknown): never {
  if (error instanceof GrammyError) throw failureOf(error);
  if (!(error instanceof HttpError)) throw error;
  const { code } = (error.error ?? {}) as { code?: unknown };
  const why = typeof code === 'string' && /^[A-Z_]{1,40}$/.test(code) ? ` (${code})` : '';
  throw new ChatFailure('outage', `Telegram did not answer${why}.`);
}

function failureOf({ error_code: status, description, parameters }: GrammyError): ChatFailure {
  if (status === 429) {
    const retryAfterMs = (parameters.retry_after ?? 1) * 1000;
    return new ChatFailure('rate_limited', 'Telegram asked for a pause.', { retryAfterMs });
  }
  if (status >= 500) return new ChatFailure('outage', `Telegram answered with status ${status}.`);
  if (status === 401 || status === 404) {
    return new ChatFailure(
      'misconfigured',
      'Telegram does not know the token in HOLDPOINT_TELEGRAM_TOKEN. Copy it again from BotFather, and restart.',
    );
  }
  if (status === 409 && description.includes('webhook')) {
    return new ChatFailure(
      'misconfigured',
      'This Telegram bot has a webhook, so its taps go elsewhere. Give Holdpoint a bot of its own, or call deleteWebhook.',
    );
  }
  if (parameters.migrate_to_chat_id !== undefined) {
    const movedTo = String(parameters.migrate_to_chat_id);
    return new ChatFailure('moved', `The group became the supergroup ${movedTo}.`, { movedTo });
  }
  // What follows a second colon can quote the request.
  const said = `Telegram said: ${description.split(': ')[1] ?? description}.`;
  if (status === 403 || UNREACHABLE.test(description)) {
    return new ChatFailure('unreachable', `${said} Start or unblock the bot, or add it to the chat.`);
  }
  return new ChatFailure(GONE.test(description) ? 'gone' : 'refused', said);
}
