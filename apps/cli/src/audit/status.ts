// `holdpoint audit status`, `key` and `checkpoint`.
import { bad, faint, field, good, line, moment, warning } from '@holdpoint/console';
import type { AuditAlert, CheckpointDelivery } from '@holdpoint/contracts';
import type { Command } from 'commander';
import { connect, EXIT, outputOf } from '../frame';
import { amount } from './progress';

const STATUSES = {
  verified: line(good('verified'), ': the log matches what was signed'),
  comparing: line(warning('comparing'), ': the first comparison with the signed tree is under way'),
  alert: line(bad('ALERT'), ': the log and what was signed differ'),
};

const alertLine = ({ detail, raisedAt, endedAt }: AuditAlert) =>
  line(
    endedAt ? faint(detail) : detail,
    faint(` (from ${moment(raisedAt)}${endedAt ? ` to ${moment(endedAt)}` : ''})`),
  );

const deliveryLine = ({ target, size, sentAt, failure }: CheckpointDelivery) =>
  line(
    `${target}: `,
    sentAt ? `size ${size} at ${moment(sentAt)}` : 'nothing yet',
    failure && bad(`. ${failure}`),
  );

export async function showStatus(command: Command): Promise<void> {
  const state = await (await connect(command)).getAuditState();
  const { checkpoint, comparison, alerts, deliveries } = state;
  outputOf(command).result(state, [
    ...field('Status', STATUSES[state.status]),
    ...field('Alerts', ...alerts.filter(({ endedAt }) => !endedAt).map(alertLine)),
    ...field('Log', `${state.origin}, ${amount(state.logSize, 'event')}`),
    ...field('Signed', `${amount(checkpoint.size, 'event')} at ${moment(checkpoint.signedAt)}`),
    ...field(
      'Compared',
      comparison && `${amount(comparison.size, 'event')} at ${moment(comparison.finishedAt)}`,
    ),
    ...field(
      'Sent to',
      ...deliveries.map(deliveryLine),
      deliveries.length === 0 && 'nowhere. Keep checkpoints where the operator cannot reach them.',
    ),
    ...field('Past alerts', ...alerts.filter(({ endedAt }) => endedAt).map(alertLine)),
  ]);
  if (state.status === 'alert') process.exitCode = EXIT.invalid;
}

export async function showKey(command: Command): Promise<void> {
  const key = await (await connect(command)).getVerifierKey();
  outputOf(command).result({ key }, [line(key)]);
}

export async function showCheckpoint(command: Command): Promise<void> {
  const checkpoint = await (await connect(command)).getCheckpoint();
  const rows = checkpoint.trimEnd().split('\n');
  outputOf(command).result(
    { checkpoint },
    rows.map((row) => line(row)),
  );
}
