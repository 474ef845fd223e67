import { Fault, openNote, readNotes, readVerifierKey, verifyExport } from '@holdpoint/audit';
import type { Evidence } from '../evidence';

/** Verifies as an auditor does, against every checkpoint of the run, so that a fork at any time shows. */
export async function auditVerifies(evidence: Evidence): Promise<string[]> {
  const { log, checkpoints, verifierKey, auditAlerts } = evidence;
  const alerts = auditAlerts.map((detail) => `audit-service raised an alert: ${detail}`);
  try {
    const keys = [readVerifierKey(verifierKey)];
    const opened = checkpoints.flatMap(readNotes).map((note) => openNote(note, keys));
    if (new Set(opened.map(({ origin }) => origin)).size > 1)
      return ['The log changed its origin.', ...alerts];
    const lines = Buffer.from(log.map((line) => `${line}\n`).join(''));
    const { faults, uncovered } = await verifyExport([lines], opened);
    return [
      ...faults.map(({ kind, message }) => `The export does not verify (${kind}): ${message}`),
      ...(uncovered > 0 ? [`No checkpoint covers the last ${uncovered} events.`] : []),
      ...alerts,
    ];
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return [error.message, ...alerts];
  }
}
