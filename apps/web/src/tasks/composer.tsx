import type { LoggedEvent } from '@holdpoint/client';
import { useState } from 'react';
import { client } from '../api/client';
import { useChange } from '../api/queries';
import { Callout, Failure, MaskedNotice } from '../ui/parts';
import { Quote } from '../ui/text';

/** Sends the task a message. If the agent's open question was the last word, the message answers it. */
export function Composer({ taskId, events }: { taskId: string; events: LoggedEvent[] }) {
  const last = events.find((event) => event.type === 'holdpoint.task.messaged.v1')?.data.message;
  const question = last?.from.type === 'agent' ? last : undefined;
  // What a draft answers is fixed at its first letter, whatever the agent asks meanwhile.
  const [draft, setDraft] = useState<{ text: string; replyTo?: string }>({ text: '' });
  const send = useChange(() => client.sendMessage(taskId, draft));
  return (
    <form
      className="stack tight"
      onSubmit={(event) => {
        event.preventDefault();
        send.mutate(undefined, { onSuccess: () => setDraft({ text: '' }) });
      }}
    >
      {question && (
        <Callout tone="warning" icon="chat">
          <strong>The agent asks, and goes on meanwhile:</strong>
          <Quote of={question.text} />
        </Callout>
      )}
      <div className="composer">
        <input
          aria-label="Message"
          placeholder={question ? 'Reply to the agent' : 'Send the agent a message'}
          required
          maxLength={10_000}
          value={draft.text}
          onChange={({ target }) =>
            setDraft({ text: target.value, replyTo: draft.text ? draft.replyTo : question?.id })
          }
        />
        <button disabled={send.isPending}>{question ? 'Reply' : 'Send'}</button>
      </div>
      {send.data?.masked && <MaskedNotice what="message" />}
      <Failure error={send.error} />
    </form>
  );
}
