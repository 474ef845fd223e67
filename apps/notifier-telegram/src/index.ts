import { notifierService } from '@holdpoint/cards';
import { TelegramSettings } from './settings';
import { Telegram } from './telegram';

/** Keeps each card on Telegram equal to its gate, and turns taps and replies into decisions. */
export const telegramNotifier = notifierService({
  platform: 'telegram',
  settings: TelegramSettings,
  connect: (settings, logger) => new Telegram(settings, logger),
});
