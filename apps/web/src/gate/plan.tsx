import { textOf } from '@holdpoint/console';
import { createElement, type ReactNode, useMemo, useState } from 'react';
import { Lines, linesOf, wrapping } from '../ui/text';
import { Block, Toggle } from './block';
import { type Node, treeOf } from './markdown';

/** A typed ⟨ is itself escaped, so every one of these is ours. */
const ESCAPE = /(⟨[^⟩]{1,40}⟩)/;

function draw(node: Node): ReactNode {
  if (typeof node === 'string') return wrapping(node, ESCAPE, 'escape');
  const drawn = createElement(node.tag, { value: node.value }, ...node.children.map(draw));
  if (node.tag !== 'table') return drawn;
  return (
    <div className="sideways" role="group" aria-label="Table" tabIndex={0}>
      {drawn}
    </div>
  );
}

export function Plan({ text }: { text: string }) {
  const [view, setView] = useState<'Formatted' | 'Source'>('Formatted');
  // Escaped before it is parsed, because the lexer would swallow a CR or a run of spaces.
  const lines = useMemo(() => linesOf(text), [text]);
  const tree = useMemo(() => treeOf(lines.map(textOf).join('\n')), [lines]);
  return (
    <Block
      title="Plan"
      controls={tree && <Toggle label="View" of={['Formatted', 'Source']} value={view} set={setView} />}
    >
      {tree && view === 'Formatted' ? (
        createElement('div', { className: 'markdown padded' }, ...tree.map(draw))
      ) : (
        <pre>
          <Lines of={lines} />
        </pre>
      )}
    </Block>
  );
}
