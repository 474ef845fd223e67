import type { DangerFamily } from '@holdpoint/contracts';
import type { Danger } from '../../findings';

/** The rules of one family: each reason, and the commands that it is given for, one pattern to a line. */
export const rules = (family: DangerFamily, commands: Record<string, string>): [string, Danger][] =>
  Object.entries(commands).map(([reason, patterns]) => [patterns, { family, reason }]);
