import { type FieldError, invalidFields, ProblemError } from '@holdpoint/contracts';
import type { Directory, Entry, EntryKind } from './directory';
import type { DirectoryProjection } from './projection';

/** A name is never given out twice, so that a rule or an old event cannot come to mean someone else. */
export async function assertNameFree(
  directory: DirectoryProjection,
  name: string,
  kinds: readonly EntryKind[],
): Promise<void> {
  const holder = await directory.holderOf(name, kinds);
  if (!holder) return;
  const who = `The ${holder.kind} "${holder.name}"`;
  const why = holder.removed ? `${who} was removed, and the log keeps that name.` : `${who} exists already.`;
  throw new ProblemError('name_taken', `${why} Choose another name.`);
}

/** Refuses each name that is none of these kinds of entry. */
export async function assertNamesExist(
  directory: Directory,
  kinds: readonly ('person' | 'group' | 'agent')[],
  wanted: readonly { name: string; path: FieldError['path'] }[],
): Promise<void> {
  if (wanted.length === 0) return;
  const known = new Set<string>();
  for (const kind of kinds) for (const { name } of await directory.all(kind)) known.add(name);
  const errors = wanted
    .filter(({ name }) => !known.has(name))
    .map(({ name, path }) => ({
      path,
      message: `is "${name}", which is no ${kinds.join(' or ')} of this workspace; check its spelling, or add it first`,
    }));
  if (errors.length > 0) throw invalidFields(errors);
}

export const namesAt = (field: string, names: readonly string[]) =>
  names.map((name, index) => ({ name, path: [field, index] }));

export const notFound = (what: string) =>
  new ProblemError(
    'not_found',
    `There is no such ${what}, or none that this token may see. Check the name or id.`,
  );

export async function entryNamed<K extends EntryKind>(
  directory: Directory,
  kind: K,
  name: string,
): Promise<Entry<K>> {
  const entry = await directory.find(kind, name);
  if (!entry) throw notFound(kind);
  return entry;
}
