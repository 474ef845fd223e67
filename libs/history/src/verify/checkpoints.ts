// The checkpoints that `holdpoint audit verify` holds an export against.
import { existsSync } from 'node:fs';
import {
  type Checkpoint,
  type ExportReport,
  Fault,
  openNote,
  readNotes,
  renameKey,
  type VerifierKey,
} from '@holdpoint/audit';
import { CliError } from '@holdpoint/contracts/cli-error';
import { readText } from '../files';

export interface Signed {
  origin: string;
  /** Those that came with the export, and so from the operator. */
  given: Checkpoint[];
  /** Those that the auditor saved earlier, where the operator cannot reach them. */
  witnessed: Checkpoint[];
  /** Witnessed ones of the same workspace under an earlier origin. */
  former: Checkpoint[];
  /** Other workspaces whose checkpoints are in the same files. */
  otherOrigins: string[];
  /** The origins that the auditor's keys are for. */
  keyOrigins: string[];
}

type Note = ReturnType<typeof readNotes>[number];

const workspaceOf = (origin: string) => /^holdpoint\/[^/]+\//.exec(origin)?.[0] ?? origin;
const isRelated = (one: string, other: string) => workspaceOf(one) === workspaceOf(other);

export async function readCheckpoints(
  exported: string,
  options: { checkpoint?: string; against?: string[] },
  keys: VerifierKey[],
): Promise<Signed> {
  const { checkpoint: path = `${exported}.checkpoint`, against = [] } = options;
  if (!options.checkpoint && !existsSync(path))
    throw new CliError(
      'usage',
      `${exported} is not a receipt, and there is no ${path}. If it is an export, name its checkpoint with --checkpoint.`,
    );
  const notes = await notesIn(path);
  const { origin } = notes.find((note) => keys.some(({ name }) => name === note.origin)) ?? notes[0];
  const given = notes.filter((note) => note.origin === origin).map((note) => open(note, keys));

  let [older, all] = [[] as Checkpoint[], [...notes]];
  for (const file of against) {
    const found = await notesIn(file);
    const ours = found.filter((note) => isRelated(note.origin, origin));
    if (ours.length === 0) {
      throw new Fault(
        'rewritten',
        `${file} is of the log ${found[0].origin}, and the export of ${origin}. Either it is another workspace's, or the log was started again and no longer answers for its past.`,
      );
    }
    [older, all] = [older.concat(ours.map((note) => open(note, keys))), all.concat(found)];
  }
  const checked = new Set([origin, ...older.map((each) => each.origin)]);
  return {
    origin,
    given,
    witnessed: older.filter((each) => each.origin === origin),
    former: older.filter((each) => each.origin !== origin),
    otherOrigins: [...new Set(all.map((note) => note.origin))].filter((other) => !checked.has(other)),
    keyOrigins: keys.map(({ name }) => name),
  };
}

/** A key from before a restore still serves, but only if the log owns up to that restore. */
export function unexplainedKey({ origin, keyOrigins }: Signed, { restores, faults }: ExportReport): Fault[] {
  const known = [origin, ...restores.flatMap(({ retiredOrigins }) => retiredOrigins)];
  if (faults.length > 0 || keyOrigins.some((name) => known.includes(name))) return [];
  return [
    new Fault(
      'wrong_key',
      `The key is for ${keyOrigins.join(', ')}, and the export is of ${origin}. No restore in the log explains the new origin, so ask why before you take its key.`,
    ),
  ];
}

/** A new origin gives the key a new name, and leaves the pair as it was. */
function open(note: Note, keys: VerifierKey[]): Checkpoint {
  const related = keys.filter(({ name }) => isRelated(name, note.origin));
  const renamed = related
    .map((key) => renameKey(key, note.origin))
    .filter((key) => note.signatures.some(({ id }) => id === key.id));
  if (renamed.length > 0 || related.every(({ name }) => name === note.origin))
    return openNote(note, renamed.length > 0 ? renamed : keys);
  throw new Fault(
    'wrong_key',
    `None of the keys signed the checkpoint of ${note.origin}. It is another installation's, or the log was restored under a new signing key. Then give --key twice: the key from before, and the one from after.`,
  );
}

async function notesIn(path: string) {
  const text = await readText(path);
  try {
    return readNotes(text);
  } catch (error) {
    throw error instanceof Fault ? new Fault(error.kind, `${path}: ${error.message}`) : error;
  }
}
