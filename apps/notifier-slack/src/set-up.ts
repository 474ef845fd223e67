import { ChatFailure } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import { ADD_SCOPE } from './failures';
import type { WebApi } from './web-api';

/** Each scope in the app's manifest, and what is lost without it. */
export const SCOPES = {
  'chat:write': 'no card can be posted',
  commands: 'slash commands do not work',
  'files:write': 'screenshots and files are left out',
  'im:write': 'no account can be linked',
  'im:history': 'typed replies in direct messages do not arrive',
  'channels:history': 'typed replies in public channels do not arrive',
  'groups:history': 'typed replies in private channels do not arrive',
};

export interface Identity {
  team: string;
  user: string;
  name: string;
  /** Undefined if Slack did not say. */
  scopes?: string[];
}

export async function identify(api: WebApi): Promise<Identity> {
  const answer = await api.call('auth', (client) => client.auth.test());
  const { team_id: team, user_id: user, user: name = 'holdpoint' } = answer;
  if (!team || !user)
    throw new ChatFailure('misconfigured', 'HOLDPOINT_SLACK_API_URL does not lead to the Slack Web API.');
  return { team, user, name, scopes: answer.response_metadata?.scopes };
}

export function warnOfMissingScopes({ scopes }: Identity, logger: Logger): void {
  for (const [scope, loss] of Object.entries(SCOPES))
    if (scopes && !scopes.includes(scope))
      logger.warn({ scope }, `HOLDPOINT_SLACK_BOT_TOKEN lacks the scope ${scope}, so ${loss}. ${ADD_SCOPE}`);
}
