import { notifierService } from '@holdpoint/cards';
import { Push } from './push';
import { PushSettings } from './settings';

/** Notifies each person's browsers by Web Push, and takes the notification back when its gate settles. */
export const pushNotifier = notifierService({
  platform: 'push',
  settings: PushSettings,
  connect: (settings) => new Push(settings),
});
