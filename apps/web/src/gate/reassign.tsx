import type { Gate } from '@holdpoint/client';
import { client } from '../api/client';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';

export const reassignmentIn = (entries: Entries) => ({
  approvers: entries.list('approvers'),
  quorum: Number(entries.text('quorum')) || undefined,
  reason: entries.text('reason'),
});

export function ReassignmentFields({ approvers }: { approvers?: string[] | null }) {
  return (
    <>
      <Field label="Approvers" hint="People or groups, with commas between them.">
        <input name="approvers" required defaultValue={approvers?.join(', ')} />
      </Field>
      <Field label="Approvals needed" hint="Leave it empty to keep the number as it is.">
        <input name="quorum" type="number" min={1} max={100} />
      </Field>
      <Field label="Reason" hint="It is kept in the log.">
        <input name="reason" required />
      </Field>
    </>
  );
}

export function Reassign({ gate }: { gate: Gate }) {
  const send = (entries: Entries) => client.reassignGate(gate.id, reassignmentIn(entries));
  return (
    <Action label="Reassign" title="Hand this gate to other approvers" send={send}>
      <ReassignmentFields approvers={gate.approval.approvers} />
    </Action>
  );
}
