export { diagnose, type Finding } from './doctor/doctor';
export { setUp, undo } from './setup/setup';
export { awaitBot, botOf, checkBotFolder, isLinked, saveBotToken, sendTestCard } from './setup/telegram';
