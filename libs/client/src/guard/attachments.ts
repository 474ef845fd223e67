// Reads the files that an approval covers. Node's modules are fetched on use, so that the client still bundles for a browser.
import type { Attachment, LIMITS } from '@holdpoint/contracts';
import { AttachmentError } from '../errors';

const MAX_ATTACHMENTS: (typeof LIMITS)['attachments'] = 16;
const MAX_CONTENT_BYTES: (typeof LIMITS)['attachmentLength'] = 65_536;
/** Of all contents as JSON, which leaves most of a request's 1 MiB to the call itself. */
const MAX_SHOWN_BYTES = 256 * 2 ** 10;
const MAX_HASHED_BYTES = 256 * 2 ** 20;
const MAX_FOLDER_ENTRIES = 5000;
/** The Python client has the same. */
const CREDENTIAL =
  /\/\.(?:ssh|aws|gnupg|kube|docker|azure|holdpoint|config\/(?:gcloud|gh))\/|\/(?:\.env(?:\.[^/]*)?|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|kubeconfig|(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?)$|\.(?:env|pem|key|p12|pfx|jks|token|tfvars|tfstate)$/i;

export interface FileToAttach {
  /** As the approver sees it. */
  path: string;
  /** Where to read it, if not at `path`. */
  at?: string;
  /** In a folder, which names count, and whether those in its folders do. By default all. */
  only?: RegExp;
  isShallow?: boolean;
  /** Why the content of this file must stay on the machine, if it must. */
  withheld?: (named: string, real: string) => 'outside' | 'credential' | undefined;
}

function node() {
  if (typeof process === 'undefined' || !process.getBuiltinModule)
    throw new TypeError('`attach` reads files, and so needs Node.js.');
  return {
    fs: process.getBuiltinModule('node:fs/promises'),
    paths: process.getBuiltinModule('node:path'),
    sha256: () => process.getBuiltinModule('node:crypto').createHash('sha256'),
  };
}

const digestOf = (text: string) => node().sha256().update(text).digest('hex');

/** Refuses a name that was mistyped, where a file that a command only mentions may well be missing. */
export async function assertPresent(paths: readonly string[]): Promise<void> {
  for (const path of paths) {
    await node()
      .fs.access(path)
      .catch(({ code }: { code: string }) => {
        throw new AttachmentError(`Cannot attach "${path}" (${code}). Name a file or a folder that exists.`);
      });
  }
}

/** A folder stands for its files. Those past the limit share one digest, so that every one of them is bound. */
export async function readAttachments(files: FileToAttach[]): Promise<Attachment[]> {
  const found = new Map<string, Attachment>();
  let room = MAX_SHOWN_BYTES;
  for (const named of files) {
    for (const file of await filesIn(named, { entries: 0 })) {
      if (found.has(file.path)) continue;
      const { content, ...bound } = await read(file);
      const bytes = content === undefined ? 0 : Buffer.byteLength(JSON.stringify(content));
      found.set(file.path, bytes > room ? { ...bound, omitted: 'too_large' } : { ...bound, content });
      if (bytes <= room) room -= bytes;
    }
  }
  const all = [...found.values()];
  if (all.length <= MAX_ATTACHMENTS) return all;
  const rest = all.splice(MAX_ATTACHMENTS - 1).map(({ path, digest }) => [path, digest]);
  return [
    ...all,
    { path: `${rest.length} more files`, digest: digestOf(JSON.stringify(rest)), omitted: 'too_large' },
  ];
}

async function filesIn(file: FileToAttach, seen: { entries: number }): Promise<FileToAttach[]> {
  const { fs, paths } = node();
  const { path, at = path, only, isShallow } = file;
  const entries = await fs.readdir(at, { withFileTypes: true }).catch(() => null);
  if (!entries) return [file];
  if ((seen.entries += entries.length) > MAX_FOLDER_ENTRIES)
    throw new AttachmentError(
      `Cannot attach "${path}": over ${MAX_FOLDER_ENTRIES} files. Name a smaller folder.`,
    );
  const files: FileToAttach[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const inner = { ...file, path: paths.join(path, entry.name), at: `${at}/${entry.name}` };
    const isFolder = entry.isDirectory();
    if (isFolder ? isShallow || entry.name === '.git' : only && !only.test(entry.name)) continue;
    files.push(...(isFolder || entry.isSymbolicLink() ? await filesIn(inner, seen) : [inner]));
  }
  return files;
}

async function read({ path, at = path, withheld }: FileToAttach): Promise<Attachment> {
  const { fs, paths, sha256 } = node();
  const real = await fs.realpath(at).catch(() => null);
  if (real === null) return { path, digest: digestOf(''), omitted: 'missing' };
  const stats = await fs.stat(real, { bigint: true });
  // To read a pipe would take its bytes from the command, and a device may have no end.
  if (!stats.isFile())
    throw new AttachmentError(
      `Cannot attach "${path}": it is not a regular file, so no approval can cover what it holds. Save that to a file first.`,
    );
  const named = paths.resolve(at);
  const isCredential = [named, real].some((each) => CREDENTIAL.test(each.replaceAll('\\', '/')));
  const omitted = isCredential ? 'credential' : withheld?.(named, real);

  const size = Number(stats.size);
  const flags = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;
  const handle = size > MAX_HASHED_BYTES ? null : await fs.open(real, flags).catch(() => null);
  if (!handle) {
    // Too long to read twice, or only for `sudo` to read. Any write moves the time of change, which cannot be set.
    const digest = digestOf([stats.dev, stats.ino, stats.size, stats.ctimeNs].join());
    return { path, digest, omitted: omitted ?? (size > MAX_HASHED_BYTES ? 'too_large' : 'outside') };
  }
  const [hash, chunks] = [sha256(), [] as Buffer[]];
  for await (const chunk of handle.createReadStream({ end: size, highWaterMark: 2 ** 20 })) {
    hash.update(chunk as Buffer);
    if (chunks.length === 0 || size <= MAX_CONTENT_BYTES) chunks.push(chunk as Buffer);
  }
  const [digest, bytes] = [hash.digest('hex'), Buffer.concat(chunks)];
  if (omitted) return { path, digest, omitted };
  if (bytes.length > MAX_CONTENT_BYTES) return { path, digest, omitted: 'too_large' };
  const content = bytes.toString();
  const isText = !bytes.includes(0) && bytes.equals(Buffer.from(content));
  return isText ? { path, digest, content } : { path, digest, omitted: 'binary' };
}
