// The events that were pruned from a log, as files of an export's lines.
import { randomBytes } from 'node:crypto';
import { mkdir, open, readdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { type Chunks, Fault, isTombstoneLine, leafOf, linesOf, readEntry } from '@holdpoint/audit';
import { CliError } from '@holdpoint/contracts/cli-error';
import { about, save } from './files';

/** The workspace, the first position, and what keeps two prunings from sharing a file. */
const NAME = /^(.+)\.(\d{15})\.[0-9a-f]+\.ndjson(\.gz)?$/;
const LF = Buffer.from('\n');

/** Resolves to the file's path, once it and its name are on the disk. */
export async function writeArchive(
  folder: string,
  workspace: string,
  events: readonly { position: number; body: string }[],
): Promise<string> {
  const first = String(events[0]!.position).padStart(15, '0');
  const path = join(folder, `${workspace}.${first}.${randomBytes(6).toString('hex')}.ndjson.gz`);
  try {
    const made = await mkdir(resolve(folder), { recursive: true, mode: 0o700 });
    await save(path, [await promisify(gzip)(events.map(({ body }) => `${body}\n`).join(''))]);
    for (let each = resolve(folder); ; each = dirname(each)) {
      const handle = await open(each);
      await handle.sync().finally(() => handle.close());
      if (made === undefined || each === dirname(made)) return path;
    }
  } catch (error) {
    throw about(folder, 'write to', error);
  }
}

/** A log in which each tombstone is replaced by its event, if the archive has that. */
export async function* withArchive(chunks: Chunks, folder: string): AsyncGenerator<Buffer> {
  let archive: Archive | undefined;
  for await (const lines of linesOf(chunks)) {
    const whole: Buffer[] = [];
    for (const line of lines) {
      archive ??= await Archive.open(folder, readEntry(line.toString())?.event?.workspace);
      const text = line.length < 100 ? line.toString() : '';
      whole.push(isTombstoneLine(text) ? ((await archive.eventFor(text)) ?? line) : line, LF);
    }
    yield Buffer.concat(whole);
  }
}

/** A file is read when the log reaches its first position, and a line is dropped once it has been used. */
class Archive {
  private readonly lines = new Map<number, { line: Buffer; path: string }[]>();

  private constructor(
    /** The next is last. */
    private readonly unread: { path: string; first: number }[],
  ) {}

  static async open(folder: string, workspace: string | undefined): Promise<Archive> {
    const names = await readdir(folder).catch((error: unknown) => {
      throw about(folder, 'read', error);
    });
    const files = names.flatMap((name) => {
      const [, of, first] = NAME.exec(name) ?? [];
      return of && of === workspace ? { path: join(folder, name), first: Number(first) } : [];
    });
    // What is wrong with a log that names no workspace is for its reader to say.
    if (files.length > 0 || workspace === undefined)
      return new Archive(files.sort((one, other) => other.first - one.first));
    throw new CliError(
      'notFound',
      `${folder} has no archive of this workspace. Name the folder that \`holdpoint admin prune --archive\` wrote to.`,
    );
  }

  async eventFor(tombstone: string): Promise<Buffer | undefined> {
    const { position } = readEntry(tombstone)!;
    while ((this.unread.at(-1)?.first ?? Infinity) <= position) await this.read(this.unread.pop()!.path);
    // A pruning that was killed and run again has left two.
    const found = this.lines.get(position);
    if (!found) return undefined;
    this.lines.delete(position);
    const leaf = leafOf(tombstone);
    const match = found.find(({ line }) => leafOf('', line).equals(leaf));
    if (match) return match.line;
    throw new Fault(
      'changed',
      `${found[0]!.path} does not have the event that was at position ${position}. The file was changed, or is of a history that a restore replaced.`,
      position,
    );
  }

  private async read(path: string): Promise<void> {
    const stored = await readFile(path).catch((error: unknown) => {
      throw about(path, 'read', error);
    });
    const damaged = () => new Fault('unreadable', `${path} is damaged, or is not of an archive.`);
    const text = path.endsWith('.gz') ? await promisify(gunzip)(stored).catch(() => undefined) : stored;
    if (!text) throw damaged();
    for await (const lines of linesOf([text])) {
      for (const line of lines) {
        const position = readEntry(line.toString())?.position;
        if (position === undefined) throw damaged();
        this.lines.set(position, [...(this.lines.get(position) ?? []), { line, path }]);
      }
    }
  }
}
