import {
  type FieldError,
  hasMask,
  invalidFields,
  LIMITS,
  MASK_START,
  type NewWebhook,
  type Webhook,
} from '@holdpoint/contracts';
import { randomId } from '../store';
import { asSet, isSame } from './applying';

export interface WebhookPlan {
  /** One for each entry. `saved` is undefined for a new one. */
  listed: { id: string; entry: NewWebhook; saved?: Webhook }[];
  unlisted: Webhook[];
}

export const filterOf = ({ agents, types }: Partial<Pick<Webhook, 'agents' | 'types'>>) => ({
  agents: agents ? asSet(agents) : undefined,
  types: types ? asSet(types) : undefined,
});

/** A path or a query may be a secret, so an export names the webhook in their place. */
export function hiddenUrl({ id, url }: Webhook): string {
  return `${new URL(url).origin}/${MASK_START}${id}]`;
}

/** Pairs each entry with the webhook that has its URL. Several may share one, so those that are equal pair off first. */
export function planWebhooks(entries: NewWebhook[], webhooks: Webhook[], prune: boolean): WebhookPlan {
  const free = new Set(webhooks);
  const paired = new Map<NewWebhook, Webhook>();
  const hrefOf = (url: string) => (URL.canParse(url) ? new URL(url).href : url);
  const hasUrl = ({ url }: NewWebhook, webhook: Webhook) => hrefOf(url) === webhook.url;
  const tests: (typeof hasUrl)[] = [
    ({ url }, webhook) => url === hiddenUrl(webhook),
    (entry, webhook) => hasUrl(entry, webhook) && isSame(filterOf(entry), filterOf(webhook)),
    hasUrl,
  ];
  for (const test of tests) {
    for (const entry of entries.filter((each) => !paired.has(each))) {
      const webhook = [...free].find((each) => test(entry, each));
      if (webhook && free.delete(webhook)) paired.set(entry, webhook);
    }
  }

  const errors: FieldError[] = entries.flatMap((entry, index) => {
    const message = 'was left out by an export, and is no webhook of this workspace; write it out in full';
    return hasMask(entry.url) && !paired.has(entry) ? { path: ['webhooks', index, 'url'], message } : [];
  });
  if (!prune && entries.length + free.size > LIMITS.webhooks) {
    const message = `makes more than ${LIMITS.webhooks} with the webhooks that it leaves out; prune those`;
    errors.push({ path: ['webhooks'], message });
  }
  if (errors.length > 0) throw invalidFields(errors);
  return {
    listed: entries.map((entry) => ({
      id: paired.get(entry)?.id ?? randomId(),
      entry,
      saved: paired.get(entry),
    })),
    unlisted: [...free],
  };
}
