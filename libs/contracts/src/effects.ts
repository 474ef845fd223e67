// What a call does. Inspection finds effects; policy and grants cover them.
import { z } from 'zod';

export const EffectKind = z.enum([
  'read',
  'write',
  'delete',
  'check',
  'git',
  'install',
  'fetch',
  'send',
  'push',
  'remote',
  'run',
  'unknown',
]);
export type EffectKind = z.infer<typeof EffectKind>;

export const Place = z.enum([
  'project',
  'scratch',
  /** The agent's own notes, plans and skills. */
  'agent',
  /** Writing there makes code run. */
  'protected',
  /** Wherever a secret may be, such as the environment. */
  'secrets',
  'outside',
  'machine',
  '',
]);
export type Place = z.infer<typeof Place>;

export const Effect = z
  .object({
    kind: EffectKind,
    place: Place.describe('Where on the machine it acts. Empty for what reaches beyond it.'),
    target: z.string().describe('A folder, host, remote, account or program, masked. May be empty.'),
    detail: z
      .string()
      .describe("A push's branch, `read` or `change` for `remote`, and the like. May be empty."),
    grantable: z.enum(['project', 'task', 'never']).describe('The widest grant that may cover it'),
  })
  .meta({ id: 'Effect' });
export type Effect = z.infer<typeof Effect>;

/** What a plan's mode is about. */
export const isProjectEdit = ({ kind, place }: Effect): boolean =>
  (kind === 'write' || kind === 'delete') && place === 'project';
