import { collect } from '@holdpoint/console';
import type { Message } from '@holdpoint/contracts';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { client } from '../api/client';
import { useChange } from '../api/queries';
import { Form } from '../ui/form';
import { Callout, Failure, MaskedNotice } from '../ui/parts';
import { Quote } from '../ui/text';

const QUESTIONS_AT_ONCE = 20;

/** A field for each question of the agent's that nobody has answered, and one for any other message. */
export function Composer({ taskId }: { taskId: string }) {
  const { data: messages = [], error } = useQuery({
    queryKey: [`messages of ${taskId}`],
    queryFn: ({ signal }) => collect(client.listMessages(taskId, { limit: 500, signal })),
  });
  // By the id of the question, or of the task.
  const [drafts, setDrafts] = useState<Record<string, string | undefined>>({});
  const [wasMasked, setMasked] = useState(false);
  const [most, setMost] = useState(QUESTIONS_AT_ONCE);

  const answered = new Set(messages.map(({ from, replyTo }) => from.type !== 'agent' && replyTo));
  // Someone else's answer does not take a field from under this person's hands.
  const open = messages.filter(({ id, from }) => from.type === 'agent' && (!answered.has(id) || drafts[id]));

  const formFor = (question?: Message) => {
    const key = question?.id ?? taskId;
    const draft = drafts[key] ?? '';
    const send = async () => {
      const { masked } = await client.sendMessage(taskId, { text: draft.trim(), replyTo: question?.id });
      setMasked(masked);
      // What was typed meanwhile stays.
      setDrafts((now) =>
        now[key]?.startsWith(draft) ? { ...now, [key]: now[key].slice(draft.length) } : now,
      );
    };
    const onEdit = (text: string) => setDrafts((now) => ({ ...now, [key]: text }));
    return <MessageForm key={key} {...{ question, draft, onEdit, send }} />;
  };
  return (
    <div className="stack tight">
      {open.slice(0, most).map(formFor)}
      {open.length > most && (
        <button className="more" onClick={() => setMost(most + QUESTIONS_AT_ONCE)}>
          Show more questions ({open.length - most})
        </button>
      )}
      {formFor()}
      {wasMasked && <MaskedNotice what="message" />}
      <Failure error={error} />
    </div>
  );
}

interface Props {
  question: Message | undefined;
  draft: string;
  onEdit: (text: string) => void;
  send: () => Promise<void>;
}

function MessageForm({ question, draft, onEdit, send }: Props) {
  const sending = useChange(send);
  const field = (
    <div className="composer">
      <input
        aria-label={question ? 'Reply' : 'Message'}
        placeholder={question ? 'Reply to the agent' : 'Send the agent a message'}
        maxLength={10_000}
        value={draft}
        onChange={({ target }) => onEdit(target.value)}
      />
      <button disabled={sending.isPending || !draft.trim()}>{question ? 'Reply' : 'Send'}</button>
    </div>
  );
  return (
    <Form className="stack tight message" onSend={() => sending.mutate()}>
      {question ? (
        <Callout tone="warning" icon="chat">
          <strong>The agent asks, and goes on meanwhile:</strong>
          <Quote of={question.text} />
          {field}
        </Callout>
      ) : (
        field
      )}
      <Failure error={sending.error} />
    </Form>
  );
}
