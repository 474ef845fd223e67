import { useChat } from '@ai-sdk/react';
import { DefaultChatTransport } from 'ai';
import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';

if (!location.hash) history.replaceState(null, '', `#${crypto.randomUUID()}`);
const api = `/chats/${location.hash.slice(1)}`;
const saved = await (await fetch(api)).json();
const savedCalls = new Set(saved.messages.flatMap(({ parts }) => parts.map(({ toolCallId }) => toolCallId)));

const transport = new DefaultChatTransport({
  api,
  // A continuation adds to the parked message, which useChat would otherwise empty first.
  resumeStreamIsReplay: false,
  // The server keeps the history, so only what is new is sent.
  prepareSendMessagesRequest: ({ messages, body }) => ({
    body: body.decision ? body : { text: messages.at(-1).parts[0].text },
  }),
  prepareReconnectToStreamRequest: () => ({ api: `${api}/${saved.continuation}` }),
});

function Call({ part, isDecided, isBusy, decide }) {
  const { state, input, output, errorText } = part;
  const endings = { 'output-available': output, 'output-error': errorText, 'output-denied': 'Rejected.' };
  return (
    <div className="call">
      <span>
        Refund {input?.amount} EUR for order {input?.order}
      </span>
      {state === 'approval-requested' && !isDecided ? (
        ['Approve', 'Reject'].map((label) => (
          <button key={label} disabled={isBusy} onClick={() => decide(part, label.toLowerCase())}>
            {label}
          </button>
        ))
      ) : (
        <em>{endings[state] ?? (state.startsWith('approval') ? 'Decided.' : '…')}</em>
      )}
    </div>
  );
}

function Chat() {
  const chat = useChat({ messages: saved.messages, transport });
  const isBusy = chat.status === 'submitted' || chat.status === 'streaming';
  // Not `resume: true`, which also joins again after a cut, and would add the answer to the half that is there.
  useEffect(() => void (saved.continuation && chat.resumeStream()), []);

  async function decide({ approval, toolCallId: callId }, verdict) {
    await chat.addToolApprovalResponse({ id: approval.id, approved: verdict === 'approve' });
    await chat.sendMessage(undefined, { body: { decision: { callId, verdict } } });
  }

  function send(event) {
    event.preventDefault();
    chat.sendMessage({ text: event.target.text.value });
    event.target.reset();
  }

  return (
    <>
      {chat.messages.map(({ id, role, parts }) => (
        <div key={id} className={role}>
          {parts.map((part, index) => {
            if (part.type === 'text') return <p key={index}>{part.text}</p>;
            if (part.type !== 'tool-refund') return null;
            const isDecided = savedCalls.has(part.toolCallId) && !saved.waitingFor.includes(part.toolCallId);
            return <Call key={index} {...{ part, isDecided, isBusy, decide }} />;
          })}
        </div>
      ))}
      {chat.error && (
        <p role="alert">
          {chat.error.message} <button onClick={() => location.reload()}>Reload</button>
        </p>
      )}
      <form onSubmit={send}>
        <input name="text" aria-label="Message" placeholder="Refund orders 7 and 8" required />
        <button disabled={isBusy}>Send</button>
      </form>
    </>
  );
}

createRoot(document.querySelector('main')).render(<Chat />);
