import type { KeyName } from '@holdpoint/catalogue';

export const KEY_ADVICE: Record<KeyName, { ifLost: string; byHand: string }> = {
  digest: {
    ifLost: 'a request that repeats the call id of an old gate will get 503',
    byHand:
      'Make a secret with `openssl rand -hex 32`. Add it at the end of the comma-separated list and restart every gate-service. ' +
      'Then move it to the front and restart them again. Remove the old one once no gate from before is open.',
  },
  signing: {
    ifLost: 'auditors will need a new key',
    byHand:
      'Make a secret with `openssl rand -hex 32`. Set it as HOLDPOINT_SIGNING_KEY and the old one as HOLDPOINT_PREVIOUS_SIGNING_KEY, ' +
      'and restart every audit-service. Remove the old one once auditors have what `holdpoint audit key` then prints.',
  },
  webhook: {
    ifLost: 'each is locked, and its events wait',
    byHand:
      'Make a secret with `openssl rand -hex 32`. Add it at the end of the comma-separated list and restart every notifier-webhook. ' +
      'Then move it to the front and restart them again. A minute later remove the old one, and keep it with your older backups.',
  },
};

export const keysIn = (list: string) => list.split(',').map((key) => key.trim());
