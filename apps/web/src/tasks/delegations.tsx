// Work that a task has handed to other agents, and work that was handed to it.
import type { DelegationReceipt, Gate } from '@holdpoint/client';
import { delegateWaits, noticeFailure, receiptStanding, shortId } from '@holdpoint/console';
import { Link } from 'wouter';
import { client, gatePath } from '../api/client';
import { type Pages, usePages } from '../api/queries';
import { KINDS } from '../gate/words';
import { Callout, Chip, Failure, More, Section } from '../ui/parts';
import { Spans, Text } from '../ui/text';
import { Ago } from '../ui/time';

export const useReceipts = (taskId: string) =>
  usePages(['delegations', taskId], (cursor) => client.listDelegations(taskId, { cursor, limit: 20 }));

export function DelegateWaits({ pending = [] }: { pending: Gate[] | undefined }) {
  const words = delegateWaits(pending);
  return words ? (
    <Callout tone="warning" icon="people">
      <Text as="p" of={words} />
    </Callout>
  ) : null;
}

export function Receipts({ of }: { of: Pages<DelegationReceipt> }) {
  if (!of.items?.length && !of.error) return null;
  return (
    <Section title="Delegated work">
      {of.items?.map((receipt) => (
        <div key={receipt.gateId} className="card receipt">
          <ReceiptWords receipt={receipt} />
          <small>
            {KINDS[receipt.kind]}, <Ago time={receipt.requestedAt} />
          </small>
        </div>
      ))}
      <Failure error={of.error} />
      <More of={of}>Show earlier</More>
    </Section>
  );
}

/** Its one entry in the task's feed, which changes as the gate does. */
export const receiptEntry = (receipt: DelegationReceipt) => ({
  time: receipt.requestedAt,
  entry: (
    <li key={receipt.gateId}>
      <ReceiptWords receipt={receipt} />
      <small>
        <Ago time={receipt.requestedAt} />
      </small>
    </li>
  ),
});

function ReceiptWords({ receipt }: { receipt: DelegationReceipt }) {
  const { gateId, taskId, agent } = receipt;
  const failure = noticeFailure(receipt);
  return (
    <p>
      <Link href={gatePath({ id: gateId, task: { id: taskId } })}>Gate {shortId(gateId)}</Link> of delegate{' '}
      {agent}: <Spans of={receiptStanding(receipt)} />
      {failure && (
        <>
          <br />
          <Chip>System</Chip> <Text of={failure} />
        </>
      )}
    </p>
  );
}
