export { slackNotifier } from './slack-notifier';
