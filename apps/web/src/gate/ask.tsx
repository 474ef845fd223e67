import type { Ask, Gate } from '@holdpoint/client';
import { askLines } from '@holdpoint/console';
import { writeJson } from '@holdpoint/contracts/json';
import { useMemo } from 'react';
import { Icon } from '../ui/icon';
import { LongLines } from '../ui/long-lines';
import { Callout } from '../ui/parts';
import { Prose, Text } from '../ui/text';
import { Block, Outline } from './block';
import { EditableCall } from './offer';
import { Plan } from './plan';
import { Questions } from './questions';
import { Visual } from './visual';

const MOST_CHARACTERS = 30_000;

/** Too much to lay out at once, so it is shown as plain rows that are drawn as they come into view. */
export const isLarge = (ask: Ask): boolean => writeJson(ask).length > MOST_CHARACTERS;

export function LargeAsk({ ask, onEnd }: { ask: Ask; onEnd: () => void }) {
  const lines = useMemo(() => askLines(ask), [ask]);
  return (
    <>
      <Callout tone="warning" icon="warning">
        <p>This ask is long. All of it is in the box below, as plain text.</p>
      </Callout>
      <div className="block">
        <LongLines lines={lines} label="The whole ask" onEnd={onEnd} />
      </div>
    </>
  );
}

/** Of a large ask, only what its plain rows cannot be: the form and the screenshots. */
export function AskView({ gate, isLarge, onLoaded }: { gate: Gate; isLarge: boolean; onLoaded: () => void }) {
  const { ask } = gate;
  if (ask.kind === 'question') return <Questions gate={gate} isBrief={isLarge} />;
  if (ask.kind === 'visual')
    return <Visual gateId={gate.id} ask={ask} isBrief={isLarge} onLoaded={onLoaded} />;
  if (isLarge) return <Excerpts gate={gate} />;
  switch (ask.kind) {
    case 'tool':
      return <EditableCall gate={gate} ask={ask} />;
    case 'plan':
      return <Plan text={ask.text} />;
    case 'model_change':
      return (
        <Block title="Continue on a weaker model">
          <div className="stack tight padded">
            <p className="row models">
              <Text as="code" of={ask.from} />
              <Icon name="arrow" />
              <span className="unseen">to</span>
              <code className="tone-warning">
                <Text of={ask.to} />
              </code>
            </p>
            {ask.reason && <Prose of={ask.reason} />}
          </div>
        </Block>
      );
    case 'workflow':
      return (
        <Block title="Workflow" detail={ask.workflow}>
          <p className="padded lead">
            <Text of={ask.step} />
          </p>
          {ask.data !== undefined && <Outline of={ask.data} />}
        </Block>
      );
  }
}

function Excerpts({ gate }: { gate: Gate }) {
  const excerpts = [...new Set(gate.risk.findings.flatMap(({ excerpt }) => excerpt ?? []))];
  if (excerpts.length === 0) return null;
  return (
    <Block title="The risky parts">
      {excerpts.map((excerpt) => (
        <pre key={excerpt}>
          <mark>
            <Prose of={excerpt} />
          </mark>
        </pre>
      ))}
    </Block>
  );
}
