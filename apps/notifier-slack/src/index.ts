import { notifierService } from '@holdpoint/cards';
import { SlackSettings } from './settings';
import { SlackPlatform } from './slack-platform';

export const slackNotifier = notifierService({
  platform: 'slack',
  settings: SlackSettings,
  connect: (settings, logger) => new SlackPlatform(settings, logger),
});
