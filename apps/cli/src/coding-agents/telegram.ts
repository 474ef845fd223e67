import { dataFolder } from '@holdpoint/catalogue/data-folder';
import type { Holdpoint } from '@holdpoint/client';
import {
  awaitBot,
  botOf,
  checkBotFolder,
  isLinked,
  saveBotToken,
  sendTestCard,
} from '@holdpoint/coding-agents';
import { code, good, line, strong, warning } from '@holdpoint/console';
import { askSecret } from '@holdpoint/terminal';
import { startLinking } from '../chat/link';
import type { Output } from '../frame';

/** Each step that is already done is skipped, so a second run goes on where the first one stopped. */
export async function setUpTelegram(
  admin: Holdpoint,
  agent: Holdpoint,
  { title, data }: { title: string; data?: string },
  output: Output,
): Promise<void> {
  const { isRunning, problem } = await botOf(admin);
  if (problem) output.aside({ problem }, [line(warning(problem))]);
  if (!isRunning) await startBot(admin, dataFolder(data), output);
  if (!(await isLinked(admin))) await (await startLinking(admin, output)).linked();

  output.aside({ waitingFor: 'test_card' }, [line('Sending a test card. Tap its button in Telegram.')]);
  const { status, decision } = await sendTestCard(agent, title);
  output.result({ testCard: status, via: decision?.via ?? null }, [
    decision
      ? line(good('Answered'), ` by ${decision.by.name} via ${decision.via}.`)
      : line(warning('The test card was not answered. '), 'If it never came, run ', code('holdpoint doctor')),
  ]);
}

async function startBot(admin: Holdpoint, folder: string, output: Output): Promise<void> {
  checkBotFolder(admin, folder);
  output.aside({ waitingFor: 'telegram_token' }, [
    line(),
    line(
      strong('Make a Telegram bot: '),
      'send ',
      code('/newbot'),
      ' to https://t.me/BotFather and copy the token.',
    ),
  ]);
  const saved = await saveBotToken(folder, await askSecret('Bot token (not shown): '));
  output.done(saved, 'Saved', ` the token of @${saved.bot} in ${saved.tokenFile}`);
  await awaitBot(admin);
}
