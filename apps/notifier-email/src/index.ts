import { notifierService } from '@holdpoint/cards';
import { Email } from './email';
import { EmailSettings } from './settings';

/** Mails each person the cards that wait for them, a burst in one message. No link in it decides. */
export const emailNotifier = notifierService({
  platform: 'email',
  settings: EmailSettings,
  connect: (settings) => new Email(settings),
});
