import type { Danger } from '../findings';
import { isDisposable, resolvePath } from '../paths';
import { isDataFile, isSystemPath } from '../tables/paths';
import { REASONS } from '../tables/reasons';
import { baseName, setOf } from '../text';
import type { Command } from './command';

const DELETERS = setOf('rm unlink shred srm truncate rimraf del-cli remove-item');
const ALWAYS_RECURSIVE = setOf('rimraf del-cli');

/** Deleting is danger when it takes a tree, many files or a database, and they cannot be made again. */
export function dangerOfDeletion(
  { program, options, operands }: Command,
  folder: string,
  root: string,
): Danger | undefined {
  if (program === 'rsync') {
    const has = (pattern: RegExp) => options.some(({ name, disputed }) => pattern.test(name) && !disputed);
    const target = operands.at(-1)?.value ?? '';
    const spared = has(/^(?:-n|--dry-run)$/) || (!target.includes(':') && isDisposable(target, folder));
    return has(/^--del(?:$|ete)/) && !spared ? REASONS.mirror : undefined;
  }
  if (!DELETERS.has(program)) return undefined;
  const lasting = operands.filter(({ value }) => value !== '' && !isDisposable(value, folder, root));
  if (lasting.length === 0) return undefined;

  const recursive = options.some(
    ({ name }) => /^-r$/i.test(name) || (name.length > 2 && '--recursive'.startsWith(name)),
  );
  if (ALWAYS_RECURSIVE.has(program) || (recursive && program !== 'truncate'))
    return REASONS.recursiveDeletion;
  if (lasting.some(({ bulk, value }) => bulk || isSweepingGlob(value))) return REASONS.bulkDeletion;
  const isVital = (path: string) =>
    isSystemPath(path) || (path.startsWith('/') && isDataFile(baseName(path)));
  const vital = program === 'shred' || lasting.some(({ value }) => isVital(resolvePath(value, '')));
  return vital ? REASONS.vitalDeletion : undefined;
}

/** `*`, `src/*.ts` and `/srv/x-*` sweep; `draft-*.md` picks out a few files. */
const isSweepingGlob = (path: string) =>
  path.includes('*') && (/^[/~$]/.test(path) || /^\.?\*/.test(baseName(path)));
