import type { Token } from '@holdpoint/client';
import { shortId } from '@holdpoint/console';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Chip, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { AdminOnly, Remove, shownOnce } from './shared';

const DAY_SECONDS = 86_400;

const issue = (entries: Entries) =>
  client.issueToken({
    holder: { type: entries.text('type') === 'agent' ? 'agent' : 'person', name: entries.text('name') },
    label: entries.optional('label'),
    expiresInSeconds: Number(entries.text('days')) * DAY_SECONDS || undefined,
    bridgeFor: entries.optional('bridgeFor') === undefined ? undefined : entries.list('bridgeFor'),
  });

function stateOf({ revokedAt, expiresAt }: Token) {
  if (revokedAt) return <Chip>Revoked</Chip>;
  if (expiresAt && new Date(expiresAt) < new Date()) return <Chip>Expired</Chip>;
  return <Chip tone="good">Active</Chip>;
}

export function Tokens() {
  const tokens = usePages(['settings', 'tokens'], (cursor) => client.listTokens({ cursor }));
  return (
    <>
      <PageHead
        title="Tokens"
        about="Holdpoint keeps only their hashes, so a lost token is replaced, not found."
      >
        <AdminOnly>
          <Action label="Issue token" title="Issue a token" look="primary" send={issue} result={shownOnce}>
            <Field label="For">
              <select name="type">
                <option value="person">A person</option>
                <option value="agent">An agent</option>
              </select>
            </Field>
            <Field label="Name">
              <input name="name" required autoComplete="off" />
            </Field>
            <Field label="Label (optional)" hint="Where it will be used, such as a laptop or CI.">
              <input name="label" maxLength={200} autoComplete="off" />
            </Field>
            <Field label="Expires after (days)" hint="Empty for never.">
              <input name="days" type="number" min={1} max={3650} />
            </Field>
            <Field
              label="Bridge for (optional)"
              hint="For an application: people's names, with commas. It casts their votes, and none of its own."
            >
              <input name="bridgeFor" autoComplete="off" />
            </Field>
          </Action>
        </AdminOnly>
      </PageHead>
      <Table
        of={tokens}
        columns={{
          Holder: ({ holder, isCurrent, bridgeFor }) => (
            <>
              <Text of={holder.name} /> <Chip>{holder.type}</Chip>{' '}
              {isCurrent && <Chip tone="warning">This session</Chip>}
              {bridgeFor && <Text as="small" of={`A bridge for ${bridgeFor.join(', ')}`} />}
            </>
          ),
          State: stateOf,
          Id: ({ id }) => <code>{shortId(id)}</code>,
          Label: ({ label }) => label && <Text of={label} />,
          Issued: ({ createdAt }) => <Moment time={createdAt} />,
          'Last used': ({ lastUsedAt }) => (lastUsedAt ? <Moment time={lastUsedAt} /> : 'Never'),
          Expires: ({ expiresAt }) => (expiresAt ? <Moment time={expiresAt} /> : 'Never'),
          Actions: ({ id, holder, revokedAt, isCurrent }) =>
            !revokedAt && (
              <AdminOnly>
                <Remove
                  label="Revoke"
                  what={`this token of ${holder.name}`}
                  effect={`It stops working at once${isCurrent ? ', which signs you out' : ''}. This cannot be undone.`}
                  send={() => client.revokeToken(id)}
                />
              </AdminOnly>
            ),
        }}
      />
    </>
  );
}
