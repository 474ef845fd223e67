// What the steps of applying a configuration share.
import {
  canonicalJson,
  type ConfigChange,
  type ConfigItem,
  type ConfigResult,
  type FieldError,
  invalidFields,
  type JsonObject,
  ProblemError,
} from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import type { UnitOfWork } from '../store';

type Path = FieldError['path'];

const plain = (value: object) => JSON.parse(JSON.stringify(value)) as JsonObject;

/** Whatever the order of their keys, and with a key that is undefined as one that is absent. */
export const isSame = (one: object, other: object) =>
  canonicalJson(plain(one)) === canonicalJson(plain(other));

/** For a list whose order means nothing. */
export const asSet = <T extends string>(items: readonly T[]): T[] => [...new Set(items)].sort();

/** One run through a configuration, and what it has to report. */
export class Applying implements Omit<ConfigResult, 'applied'> {
  readonly changes: ConfigChange[] = [];
  readonly unlisted: ConfigItem[] = [];
  readonly warnings: string[] = [];

  constructor(
    readonly unit: UnitOfWork,
    readonly origin: Origin,
    readonly prune: boolean,
    /** The groups that company sign-in fills. */
    readonly mapped: string[],
  ) {}

  /** Notes the difference, and says whether there is one. Null is an item that is not there. */
  differs(item: ConfigItem, before: object | null, after: object | null): boolean {
    if (before && after && isSame(before, after)) return false;
    this.changes.push({ ...item, before: before && plain(before), after: after && plain(after) });
    return true;
  }

  /** Says whether an item that its section does not list must go, and notes it either way. */
  prunes(item: ConfigItem, before: object): boolean {
    if (!this.prune) this.unlisted.push(item);
    return this.prune && this.differs(item, before, null);
  }
}

/** Runs a command for one entry, so that a refusal points at that entry. */
export async function at<T>(path: Path, command: () => Promise<T>): Promise<T> {
  try {
    return await command();
  } catch (error) {
    if (!(error instanceof ProblemError) || ![400, 409].includes(error.problem.status)) throw error;
    const { errors, detail } = error.problem;
    throw invalidFields(
      errors?.map((each) => ({ ...each, path: [...path, ...each.path] })) ?? [
        { path, message: `is refused. ${detail.replace(/\.$/, '')}` },
      ],
    );
  }
}

export const notIn = <T extends { name: string }>(entries: readonly { name: string }[], items: T[]): T[] => {
  const listed = new Set(entries.map(({ name }) => name));
  return items.filter(({ name }) => !listed.has(name));
};
