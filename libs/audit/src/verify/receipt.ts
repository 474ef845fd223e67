import { type LoggedEvent, readJson, readOwnJson, Receipt } from '@holdpoint/contracts';
import { isAmbiguous, leafOf, readEntry } from '../entry';
import { Fault } from '../fault';
import { type Checkpoint, openNote, readNotes } from '../signing/checkpoint';
import type { VerifierKey } from '../signing/keys';
import { isIncluded } from '../tree/proofs';
import { Promises } from './promises';

/** Tells a receipt from an export by the start of the file. */
export const isReceipt = (start: string): boolean =>
  /^\s{0,999}\{\s{0,99}"(format|checkpoint|events)"/.test(start);

export interface ProvedGate {
  checkpoint: Checkpoint;
  /** The first events of one gate, in order. There may have been later ones. */
  events: LoggedEvent[];
  /** False if there is an event that this version cannot read. */
  isChecked: boolean;
}

/** Throws a `Fault` unless every event of the receipt is in a checkpoint that one of the keys signed. */
export function verifyReceipt(text: string, keys: readonly VerifierKey[]): ProvedGate {
  const receipt = readReceipt(text);
  const checkpoint = openNote(readNotes(receipt.checkpoint)[0], keys);
  const events = receipt.events.map(({ line, proof }, index) => {
    const { event, position = null } = readEntry(line, readOwnJson) ?? {};
    const hashes = proof.map((hash) => Buffer.from(hash, 'base64'));
    if (event && position && isIncluded(position - 1, leafOf(line), checkpoint, hashes)) return event;
    const detail = `Event ${index + 1} of the receipt is not in the checkpoint: it or its proof was changed.`;
    throw new Fault('changed', detail, position);
  });

  const promises = new Promises();
  for (const [index, event] of events.entries()) {
    const isOfGate = event.subject === events[0]!.subject && event.type.startsWith('holdpoint.gate.');
    if (!isOfGate || event.streamversion !== index + 1) {
      const detail = `Event ${index + 1} of the receipt is not its gate's next: one was left out, moved or brought in.`;
      throw new Fault('out_of_order', detail, Number(event.position));
    }
    if (isAmbiguous(receipt.events[index]!.line, event))
      throw new Fault(
        'unreadable',
        `Event ${index + 1} of the receipt repeats a key, so it can be read in two ways.`,
      );
    const fault = promises.check(event);
    if (fault) throw fault;
  }
  return { checkpoint, events, isChecked: promises.gates.unchecked === 0 };
}

function readReceipt(text: string): Receipt {
  try {
    return Receipt.parse(readJson(text.trim()));
  } catch {
    throw new Fault(
      'unreadable',
      'The file is not a whole receipt in the format holdpoint.receipt.v1. `holdpoint audit receipt` makes one.',
    );
  }
}
