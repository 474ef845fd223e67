export { diagnose, type Finding } from './doctor/doctor';
export { gatedAgents, installedAgents } from './setup/find';
export { setUp, undo } from './setup/setup';
export { awaitBot, botOf, checkBotFolder, isLinked, saveBotToken, sendTestCard } from './setup/telegram';
export { planTakeover, takeOver } from './setup/own-rules';
export { installerOf } from './setup/installers';
