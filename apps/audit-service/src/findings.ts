import type { AuditAlert } from '@holdpoint/contracts';

/** Something that is wrong with a log or its tree. */
export type Finding = Pick<AuditAlert, 'kind' | 'position' | 'detail'>;

export const isFinding = (value: object): value is Finding => 'kind' in value;

const RECOVER = 'Find out who did it, and put the row back from a backup or an export.';
const ACCEPT_LOSS = 'stop the services and run `holdpoint admin restore --in-place`';

const ofEvent = (kind: Finding['kind'], what: string) => (position: number) => ({
  kind,
  position,
  detail: `The event at position ${position} is ${what}. ${RECOVER}`,
});

export const FINDINGS = {
  changed: ofEvent('changed', 'not the one that was signed'),
  missing: ofEvent('missing', 'gone from the log'),
  unexplainedTombstone: ofEvent('unexplained_tombstone', 'a tombstone that no erasure or pruning names'),
  behind: (position: number): Finding => ({
    kind: 'behind',
    position,
    detail: `The log no longer has the event that was signed at position ${position}, so nothing more is signed. Recover the database to its latest state, or ${ACCEPT_LOSS}.`,
  }),
  treeDamaged: (): Finding => ({
    kind: 'tree_damaged',
    position: null,
    detail: `The schema "audit" does not match what audit-service has signed: it was changed, or restored from a backup. Recover the database to its latest state, or ${ACCEPT_LOSS}.`,
  }),
  unknownKey: (): Finding => ({
    kind: 'unknown_key',
    position: null,
    detail: `The last checkpoint is not signed by HOLDPOINT_SIGNING_KEY, so nothing more is signed. Give the old key as HOLDPOINT_PREVIOUS_SIGNING_KEY, or if it is lost start a new origin, as docs/verify/audit.md describes.`,
  }),
};
