// The commands that read the log and what is signed of it.
import {
  amount,
  bad,
  escapeJson,
  faint,
  field,
  good,
  idOf,
  line,
  moment,
  resolveGate,
  verbatim,
  shellWords,
  warning,
} from '@holdpoint/console';
import type { AuditAlert, CheckpointDelivery } from '@holdpoint/contracts';
import * as history from '@holdpoint/history';
import { draftFor, readConfigFile, readPolicyFile } from '@holdpoint/policy-file';
import { Progress } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { connect, EXIT, outputOf, printResult } from '../frame';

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
  outputOf(command).result({ checkpoint }, verbatim(checkpoint));
}

export async function saveReceipt(typed: string, named: string | undefined, command: Command): Promise<void> {
  const file = named === '-' ? undefined : named;
  const client = await connect(command);
  const gate = await resolveGate(client, typed);
  await history.save(file, [`${escapeJson(JSON.stringify(await client.getReceipt(gate.id)))}\n`]);
  if (file === undefined) return;
  outputOf(command).result({ file, gateId: gate.id }, [
    line(good('Saved'), ' the receipt of gate ', idOf(gate), ` to ${file}`),
    faint(`Check it with: holdpoint audit verify ${shellWords([file])} --key KEY`),
  ]);
}

const logOf = async (command: Command): Promise<history.Log> => ({
  source: command.opts<{ from?: string }>().from ?? (await connect(command)),
  archive: command.opts<{ archive?: string }>().archive,
  progress: new Progress(outputOf(command), 'Reading the log'),
});

export async function verify(path: string, command: Command): Promise<void> {
  const result = await history.verifyFile(path, command.opts(), new Progress(outputOf(command), 'Verifying'));
  if (!result.data.verified) process.exitCode = EXIT.invalid;
  printResult(command, result);
}

export async function replay(gate: string | undefined, command: Command): Promise<void> {
  const [log, { until }] = [await logOf(command), command.opts<{ until?: string }>()];
  printResult(
    command,
    await (gate === undefined ? history.replayMoment(log, until) : history.replayGate(log, gate, until)),
  );
}

export async function simulate(path: string, command: Command): Promise<void> {
  const { agent, workspace } = command.opts<{ agent: string; workspace?: boolean }>();
  const draft = workspace ? draftFor(agent, await readConfigFile(path)) : await readPolicyFile(path);
  printResult(command, await history.simulate(await logOf(command), draft, command.opts()));
}

export async function suggest(command: Command): Promise<void> {
  printResult(command, await history.suggest(await logOf(command), command.opts()));
}
