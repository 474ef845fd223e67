import type { Danger } from '../../findings';

export interface DangerRule extends Danger {
  /** One pattern to a line. */
  commands: string;
}
