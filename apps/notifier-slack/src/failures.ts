// Slack's errors, as the delivery loop understands them. The libraries' own messages may quote an answer or an
// address with a secret in it, so none is passed on.
import { ChatFailure } from '@holdpoint/cards';
import { z } from 'zod';
import { type TokenName, TOKENS } from './settings';

const DEFAULT_RETRY_SECONDS = 5;

const UNREACHABLE: Partial<Record<string, string>> = {
  channel_not_found: 'Check the channel’s ID, and invite the app if the channel is private.',
  not_in_channel: 'Invite the app to the channel with /invite.',
  is_archived: 'Unarchive the channel, or name another in HOLDPOINT_SLACK_CHANNELS.',
  messages_tab_disabled: 'Turn the Messages tab on under App Home.',
  restricted_action: 'Ask a Slack admin to let the app post there.',
  restricted_action_read_only_channel: 'Ask a Slack admin to let the app post there.',
  restricted_action_thread_locked: 'Ask a Slack admin to unlock the thread.',
  user_not_found: 'Link the account again.',
  user_disabled: 'The account was deactivated.',
};
const GONE = /^(message_not_found|cant_update_message|edit_window_closed|file_not_found|file_deleted)$/;
const WRONG_TOKEN = /^(invalid_auth|not_authed|not_allowed_token_type|token_\w+|account_inactive)$/;
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|team_added_to_org)$/;
const RATE_LIMITED = /^(rate_?limited|message_limit_exceeded)$/;

/** What is read of an error from either library. Each field is there only if it has the expected shape. */
const Thrown = z
  .object({
    retryAfter: z.number().optional().catch(undefined),
    statusCode: z.number().optional().catch(undefined),
    data: z
      .object({
        error: z.string().regex(/^[a-z_]{1,60}$/),
        needed: z
          .string()
          .regex(/^[a-z:._,]{1,200}$/)
          .optional()
          .catch(undefined),
      })
      .optional()
      .catch(undefined),
  })
  .catch({});

export const errorCodeOf = (error: unknown): string | undefined => Thrown.parse(error).data?.error;

export function failureOf(error: unknown, token: TokenName): ChatFailure {
  if (error instanceof ChatFailure) return error;
  const { retryAfter, statusCode, data } = Thrown.parse(error);
  if (retryAfter !== undefined || RATE_LIMITED.test(data?.error ?? ''))
    return rateLimited((retryAfter ?? DEFAULT_RETRY_SECONDS) * 1000);
  if (data) return refusalOf(data.error, token, data.needed);
  const cause = statusCode ? `answered with HTTP ${statusCode}` : `gave no answer${reasonOf(error)}`;
  const remedy = 'If this lasts, check the network and HOLDPOINT_SLACK_API_URL.';
  return new ChatFailure('outage', `Slack ${cause}. ${remedy}`);
}

export const rateLimited = (retryAfterMs: number): ChatFailure =>
  new ChatFailure('rate_limited', 'Slack asked for fewer calls.', { retryAfterMs });

function refusalOf(code: string, token: TokenName, needed = 'that this call needs'): ChatFailure {
  const remedy = UNREACHABLE[code];
  if (remedy) return new ChatFailure('unreachable', `Slack cannot post there (${code}). ${remedy}`);
  if (GONE.test(code)) return new ChatFailure('gone', `Slack can no longer change that message (${code}).`);
  if (PASSING.test(code)) return new ChatFailure('outage', `Slack had a fault of its own (${code}).`);
  if (WRONG_TOKEN.test(code))
    return new ChatFailure('misconfigured', `Slack refused ${token} (${code}). Set it to ${TOKENS[token]}.`);
  if (code !== 'missing_scope') return new ChatFailure('refused', `Slack refused the message (${code}).`);
  const mend = token === 'HOLDPOINT_SLACK_BOT_TOKEN' ? ADD_SCOPE : `Set it to ${TOKENS[token]}.`;
  return new ChatFailure('misconfigured', `${token} lacks the scope ${needed}. ${mend}`);
}

export const ADD_SCOPE = 'Add it under OAuth & Permissions, and reinstall the app.';

/** Such as ` (ECONNREFUSED)`, from the innermost error. */
function reasonOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return '';
  const { cause, code, name } = error as Record<string, unknown>;
  if (name === 'TimeoutError') return ' in time';
  return typeof code === 'string' && /^[A-Z_]+$/.test(code) ? ` (${code})` : reasonOf(cause);
}
