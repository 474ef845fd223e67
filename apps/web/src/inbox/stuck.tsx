import type { Gate } from '@holdpoint/client';
import { count, textOf } from '@holdpoint/console';
import type { Reassignments } from '@holdpoint/contracts';
import { useState } from 'react';
import { client } from '../api/client';
import { ReassignmentFields, reassignmentIn } from '../gate/reassign';
import { areStuck, summaryOf } from '../gate/words';
import { ActionDialog } from '../ui/dialog';
import type { Entries } from '../ui/form';
import { Icon } from '../ui/icon';
import { Callout } from '../ui/parts';
import { Spans, Text } from '../ui/text';

/** As many as the server takes in one request. */
const MOST_AT_ONCE = 500;

function reassign(entries: Entries): Promise<Reassignments> {
  const gateIds = entries.all('gates');
  if (gateIds.length === 0) throw new Error('Tick at least one gate.');
  return client.reassignGates({ gateIds, ...reassignmentIn(entries) });
}

/** For admins. It is under the list, so that its coming moves no row. */
export function StuckNotice({ gates }: { gates: ReadonlyMap<string, Gate> }) {
  const stuck = [...gates.values()].filter((gate) => gate.stuck);
  // Fixed when the dialog opens, so that no gate is handed over unseen.
  const [offered, offer] = useState<Gate[]>();
  return (
    <>
      {stuck.length > 0 && (
        <footer className="tone-bad">
          <Icon name="warning" />
          <p role="status">
            <strong>{areStuck(stuck.length)}</strong>
            <small>Nobody can approve {stuck.length === 1 ? 'it' : 'them'}.</small>
          </p>
          <button className="small" onClick={() => offer(stuck.slice(0, MOST_AT_ONCE))}>
            Reassign
          </button>
        </footer>
      )}
      {offered && (
        <ActionDialog
          label="Reassign"
          title="Hand stuck gates to other approvers"
          send={reassign}
          result={(outcome) => <Outcome {...outcome} offered={offered} />}
          onClose={() => offer(undefined)}
        >
          <ReassignmentFields />
          <fieldset>
            <legend>{offered.length === MOST_AT_ONCE ? `The oldest ${MOST_AT_ONCE} gates` : 'Gates'}</legend>
            <div className="stack tight stuck-gates">
              {offered.map((gate) => (
                <label key={gate.id} className="option">
                  <input type="checkbox" name="gates" value={gate.id} defaultChecked />
                  <span>
                    <Spans of={summaryOf(gate)} />
                    <Text as="small" of={gate.stuck ?? ''} />
                  </span>
                </label>
              ))}
            </div>
          </fieldset>
        </ActionDialog>
      )}
    </>
  );
}

function Outcome({ reassigned, refused, offered }: Reassignments & { offered: Gate[] }) {
  const nameOf = (gateId: string) => textOf(summaryOf(offered.find(({ id }) => id === gateId)!));
  return (
    <>
      <p role="status">
        {count(reassigned.length, 'gate')} {reassigned.length === 1 ? 'was' : 'were'} reassigned.
      </p>
      {refused.length > 0 && (
        <Callout tone="warning" icon="warning">
          {refused.map(({ gateId, detail }) => (
            <Text key={gateId} of={`${nameOf(gateId)}: ${detail}`} />
          ))}
        </Callout>
      )}
    </>
  );
}
