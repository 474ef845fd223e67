export { discordNotifier } from './discord-notifier';
