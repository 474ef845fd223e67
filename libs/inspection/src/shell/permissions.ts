import type { Danger } from '../findings';
import { resolvePath } from '../paths';
import { isSystemPath } from '../tables/paths';
import { REASONS } from '../tables/reasons';
import { type Command, hasOption } from './command';

const OPEN_TO_ALL = /^[0-7]{2,3}[2367]$|(?:^|,)[ug]{0,2}[ao][ugo]{0,2}[+=][rxX]{0,3}w/;
const SET_ID = /^0?[2467][0-7]{3}$|[+=][rwxX]{0,4}s/;

/** `chmod +x run.sh` is everyday work. Opening files to all, setuid, and sweeping the system are not. */
export function dangerOfPermissions(command: Command): Danger | undefined {
  const { program, operands } = command;
  if (!['chmod', 'chown', 'chgrp', 'setfacl', 'chattr'].includes(program)) return undefined;
  const [mode = '', ...rest] = operands.map(({ value }) => value);
  if (program === 'chmod' && SET_ID.test(mode)) return REASONS.setId;
  if (program === 'chmod' && OPEN_TO_ALL.test(mode)) return REASONS.openToAll;

  const paths = [mode, ...rest].map((path) => resolvePath(path, ''));
  if (paths.some(isSystemPath)) return REASONS.broadPermissions;
  if (!hasOption(command, '-R', '--recursive')) return undefined;
  const outside = paths.slice(1).some((path) => /^(?:[/~]|\.\.)/.test(path) && !path.startsWith('/tmp/'));
  return outside || /^(?:0{1,4}|root(?::.{0,32})?|a-rwx)$/.test(mode) ? REASONS.broadPermissions : undefined;
}
