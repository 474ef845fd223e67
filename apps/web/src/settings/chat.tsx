import { ANY_CHAT, CHATS } from '@holdpoint/catalogue';
import { until } from '@holdpoint/console';
import type { ChatLinkCode } from '@holdpoint/contracts';
import { useEffect, useState } from 'react';
import { client } from '../api/client';
import { useChange, usePages } from '../api/queries';
import { useMe } from '../api/session';
import { Callout, Copyable, Empty, Failure, PageHead } from '../ui/parts';
import { QrCode } from '../ui/qr-code';
import { Table } from '../ui/table';
import { Prose, Text } from '../ui/text';
import { Moment, useNow } from '../ui/time';
import { Remove } from './shared';

/** An approver's feed has no event for a new link. */
const POLL_MS = 2000;

export function Chat() {
  const me = useMe();
  const links = usePages(['settings', 'chat'], (cursor) => client.listChatLinks({ cursor }));
  const mine = (links.items ?? [])
    .filter(({ person }) => person === me.name)
    .map(({ id, linkedAt }) => `${id} ${linkedAt}`);
  const code = useChange((_linksBefore: string[]) => client.startChatLink());
  const isLinked = code.isSuccess && mine.some((link) => !code.variables.includes(link));
  // A code stays spent, though its link is removed again.
  const [spent, setSpent] = useState<ChatLinkCode>();
  if (isLinked && spent !== code.data) setSpent(code.data);
  const [isAwaited, { refetch }] = [code.isSuccess && spent !== code.data, links];
  useEffect(() => {
    const timer = isAwaited ? setInterval(() => void refetch(), POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isAwaited, refetch]);

  return (
    <>
      <PageHead title="Chat" about={`A linked account gets cards in ${ANY_CHAT}, and decides as you.`}>
        <button
          className="primary"
          disabled={code.isPending || !links.items}
          onClick={() => code.mutate(mine)}
        >
          Link a chat account
        </button>
      </PageHead>
      <Failure error={code.error} />
      {code.data?.problems.map(({ platform, detail }) => (
        <Callout key={platform} tone="bad" icon="warning">
          <strong>The {platform} bot cannot be linked.</strong>
          <Prose of={detail} />
        </Callout>
      ))}
      {isLinked ? (
        <Callout tone="good" icon="check">
          <p role="status">Linked. Cards for your tasks now go there too.</p>
        </Callout>
      ) : (
        isAwaited && code.data && <Invitation code={code.data} />
      )}
      <Table
        of={links}
        empty={
          <Empty icon="chat" title="No chat is linked">
            <p>Link one to get a card with buttons whenever an agent waits for you.</p>
          </Empty>
        }
        columns={{
          Account: ({ account }) => <Text of={account.name} />,
          Platform: ({ account }) => account.platform,
          Person: ({ person }) => <Text of={person} />,
          Linked: ({ linkedAt }) => <Moment time={linkedAt} />,
          Actions: ({ id, person, account }) =>
            (person === me.name || me.roles.includes('admin')) && (
              <Remove
                label="Unlink"
                what={account.name}
                effect={
                  account.platform === 'push'
                    ? 'It gets no more pushes.'
                    : 'It gets no more cards, and its taps stop counting.'
                }
                send={() => client.removeChatLink(id)}
              />
            ),
        }}
      />
    </>
  );
}

function Invitation({ code: { bots, problems, expiresAt } }: { code: ChatLinkCode }) {
  const now = useNow();
  if (bots.length === 0 && problems.length > 0) return null;
  if (bots.length === 0) {
    return (
      <Callout tone="warning" icon="warning">
        <strong>No chat bot is running.</strong>
        <p>
          Start Holdpoint with {CHATS.map(({ tokens }) => tokens.join(' and ')).join(', or ')}, then try
          again.
        </p>
      </Callout>
    );
  }
  if (new Date(expiresAt) < now)
    return <Callout tone="plain">That code has expired. Ask for another.</Callout>;
  return bots.map(({ platform, name, say, url }) => (
    <section key={platform} className="card row bot">
      {url && <QrCode text={url} label={`A QR code that opens ${name} on ${platform}`} />}
      <div className="stack tight">
        <h2>
          <Text of={`${name}, on ${platform}`} />
        </h2>
        <p>{url ? 'Scan the code with your phone, or send' : 'Send'} the bot this in a private chat:</p>
        <Copyable text={say} label="the message" />
        <small>It works once, for the next {until(expiresAt, now)}. Whoever sends it decides as you.</small>
        {url?.startsWith('https://') && (
          <a href={url} target="_blank" rel="noreferrer">
            Open the chat on this device
          </a>
        )}
      </div>
    </section>
  ));
}
