import { existsSync } from 'node:fs';
import {
  Fault,
  isReceipt,
  readVerifierKey,
  type VerifierKey,
  verifyExport,
  verifyReceipt,
} from '@holdpoint/audit';
import { CliError } from '@holdpoint/contracts/cli-error';
import { decodeText } from '@holdpoint/contracts/text';
import { withArchive } from '../archive';
import { readChunks, readText, textOf } from '../files';
import type { Progress } from '../progress';
import { readCheckpoints, unexplainedKey } from './checkpoints';
import { exportVerified, notVerified, receiptVerified, type Verification } from './verification';

interface Options {
  key: string[];
  checkpoint?: string;
  against?: string[];
  archive?: string;
}

/** Checks an export or a receipt. It reads only the files that it is given. */
export async function verifyFile(path: string, options: Options, progress: Progress): Promise<Verification> {
  try {
    const keys = await Promise.all(options.key.map(readKey));
    const file = await readChunks(path);
    if (file.start.length === 0) throw new Fault('unreadable', `${path} is empty.`);
    if (!isReceipt(decodeText(file.start.subarray(0, 4096)))) {
      const signed = await readCheckpoints(path, options, keys);
      const log = progress.ofBytes(file.chunks, file.size);
      const chunks = options.archive === undefined ? log : withArchive(log, options.archive);
      const report = await verifyExport(chunks, [...signed.given, ...signed.witnessed], signed.former);
      const faults = [...report.faults, ...unexplainedKey(signed, report)];
      return faults.length > 0 ? notVerified(faults) : exportVerified(report, signed);
    }
    const text = await textOf(path, file.chunks);
    if (options.checkpoint ?? options.against)
      throw new CliError(
        'usage',
        'A receipt holds its own checkpoint. Leave out --checkpoint and --against.',
      );
    return receiptVerified(verifyReceipt(text, keys));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return notVerified([error]);
  }
}

async function readKey(given: string): Promise<VerifierKey> {
  const isFile = existsSync(given) || !given.includes('+');
  return readVerifierKey(isFile ? await readText(given) : given);
}
