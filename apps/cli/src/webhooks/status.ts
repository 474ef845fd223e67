import { bad, good, idOf, type Line, line, warning } from '@holdpoint/console';
import type { Webhook } from '@holdpoint/contracts';

export const statusOf = ({ status }: Webhook) => (status === 'active' ? good(status) : bad(status));

const REMEDIES = {
  disabled: 'answered 410, so its events wait. Once it is back, `holdpoint webhooks ping ID` enables it.',
  locked:
    'was sealed with a key that the server lacks, so its events wait. Add that key to webhook.key or HOLDPOINT_WEBHOOK_KEYS, or add the webhook anew.',
};

/** Why a webhook is sent nothing, if it is not. */
export const whyStopped = (webhook: Webhook): Line[] =>
  webhook.status === 'active' ? [] : [line(idOf(webhook), ' ', warning(REMEDIES[webhook.status]))];
