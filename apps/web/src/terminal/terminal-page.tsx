import { faint, type Line, type Ticket } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, memo, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { client } from '../api/client';
import { useMe } from '../api/session';
import { useStore } from '../api/store';
import { pending } from '../inbox/pending';
import { Form } from '../ui/form';
import { LongLines } from '../ui/long-lines';
import { PageHead } from '../ui/parts';
import { Spans } from '../ui/text';
import { complete } from './complete';
import { type Printout, Terminal } from './terminal';

const MOST_CANDIDATES = 30;
const COLUMN_PX = 8;

/** In memory only, because a note may hold a secret. */
const histories = new Map<string, string[]>();

export default function TerminalPage() {
  const me = useMe();
  const [terminal] = useState(() => new Terminal(me));
  const { blocks, prompt, isLive } = useStore(terminal.display);
  const screen = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);
  useEffect(() => () => terminal.leaveLive(), [terminal]);
  useEffect(() => {
    const observer = new ResizeObserver(([box]) => terminal.resize(box!.contentRect.width / COLUMN_PX));
    observer.observe(screen.current!);
    return () => observer.disconnect();
  }, [terminal]);
  useLayoutEffect(() => {
    if (isAtEnd.current || blocks.at(-1)?.isEcho) screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [blocks, prompt]);
  const toggleLive = () => {
    if (isLive) terminal.leaveLive();
    else terminal.enter('follow', null);
    // Or the Enter after an answer would press this button again.
    screen.current?.parentElement?.querySelector('input')?.focus();
  };

  return (
    <div className="page terminal-page">
      <PageHead title="Terminal" about="The same commands as in the CLI and in chat.">
        <button onClick={toggleLive}>{isLive ? 'Leave live mode' : 'Go live'}</button>
      </PageHead>
      <div className="terminal mono">
        <div
          className="screen"
          ref={screen}
          role="log"
          aria-label="Output"
          tabIndex={0}
          onScroll={({ currentTarget: box }) => {
            isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
          }}
        >
          <p className="faint">
            Type <b>approvals</b> for what is waiting, <b>follow</b> to decide gates as they come, or{' '}
            <b>help</b>.
          </p>
          {blocks.map((block) => (
            <Printed key={block.key} block={block} />
          ))}
        </div>
        <Input terminal={terminal} prompt={prompt} isLive={isLive} />
      </div>
    </div>
  );
}

const Printed = memo(function Printed({ block: { lines, isEcho, onEnd } }: { block: Printout }) {
  if (onEnd) return <LongLines lines={lines} label="Long output" onEnd={onEnd} />;
  return (
    <div className={isEcho ? 'echo' : undefined}>
      {lines.map((spans, index) => {
        // A margin stays a margin when its line wraps, so that an agent's text cannot pass for a line of ours.
        const start = Math.max(
          0,
          spans.findIndex(({ continuation }) => continuation === undefined),
        );
        return (
          <div key={index} className="line">
            <span className="margin">
              <Spans of={spans.slice(0, start)} />
            </span>
            <span>
              <Spans of={spans.slice(start)} />
            </span>
          </div>
        );
      })}
    </div>
  );
});

function Input({ terminal, prompt, isLive }: { terminal: Terminal; prompt: Line | null; isLive: boolean }) {
  const { id } = useMe();
  const history = histories.get(id) ?? [];
  const [draft, setDraft] = useState({ text: '', ticket: null as Ticket, back: 0 });
  const write = (text: string, back = 0) =>
    setDraft({ text, back, ticket: draft.text ? draft.ticket : terminal.ticket() });
  const tasks = useQuery({ queryKey: ['tasks', 'recent'], queryFn: () => client.listTasks({ limit: 200 }) });

  const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
    const { key, ctrlKey, shiftKey, currentTarget: input } = event;
    if (key === 'ArrowUp' || key === 'ArrowDown') {
      const back = Math.max(0, Math.min(history.length, draft.back + (key === 'ArrowUp' ? 1 : -1)));
      write(history[history.length - back] ?? '', back);
    } else if (key === 'Tab' && !shiftKey) {
      const gateIds = [...(pending.get().gates?.keys() ?? [])];
      const taskIds = tasks.data?.items.map((task) => task.id) ?? [];
      const { text, candidates } = complete(draft.text, { gateIds, taskIds });
      // With nothing to complete, Tab moves on as it does everywhere else.
      if (candidates.length === 0 || (isLive && !draft.text.startsWith('/'))) return;
      if (text === draft.text) terminal.print([faint(candidates.slice(0, MOST_CANDIDATES).join('  '))]);
      write(text);
    } else if (
      isLive &&
      (key === 'Escape' || (ctrlKey && key === 'c' && input.selectionStart === input.selectionEnd))
    ) {
      event.stopPropagation();
      terminal.leaveLive();
      write('');
    } else return;
    event.preventDefault();
  };

  const enter = () => {
    const { text, ticket } = draft;
    if (text.trim() && text !== history.at(-1)) histories.set(id, [...history, text]);
    terminal.enter(text, text ? ticket : terminal.ticket());
    write('');
  };

  return (
    <Form className="prompt" onSend={enter}>
      <span id="prompt" aria-live="polite">
        {prompt ? <Spans of={prompt} /> : isLive ? 'live ›' : '›'}
      </span>
      <input
        aria-label="Command"
        aria-describedby="prompt"
        autoFocus
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        value={draft.text}
        onChange={({ target }) => write(target.value)}
        onKeyDown={onKeyDown}
      />
    </Form>
  );
}
