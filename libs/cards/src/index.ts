export { formOf } from './card/actions';
export type * from './card/model';
export { BOT_COMMANDS, type BotCommand } from './inbox/bot-commands';
export { notifierService } from './notifier-service';
export * from './platform';
