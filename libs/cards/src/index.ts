export { formOf } from './card/actions';
export { FRESH_VIEW } from './card/buttons';
export { gateCard } from './card/gate-card';
export { questionCard, receiptCard, reminderCard } from './card/notices';
export { detailOf } from './card/whole';
export type * from './card/model';
export { BOT_COMMANDS, type BotCommand } from './inbox/bot-commands';
export { notifierService } from './notifier-service';
export * from './platform';
