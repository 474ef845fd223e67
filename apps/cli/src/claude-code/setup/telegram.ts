// From no bot to a card on the user's phone.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { credentialsFile, dataFolder } from '@holdpoint/catalogue/data-folder';
import type { Holdpoint } from '@holdpoint/client';
import { code, good, line, strong, warning } from '@holdpoint/console';
import { writePrivateFile } from '@holdpoint/launcher';
import { startLinking } from '../../chat/link';
import { CliError, collect, type Output } from '../../frame';
import { readCredentials } from '../hook/credentials';
import { askSecret } from './secret-prompt';

const TELEGRAM_API = 'https://api.telegram.org';
const GET_ME_MS = 15_000;
const NOTIFIER_SECONDS = 30;
const LOOK_EVERY_MS = 1000;
const TEST_CARD_SECONDS = 120;

/** Each step that is already done is skipped, so a second run goes on where the first one stopped. */
export async function setUpTelegram(
  admin: Holdpoint,
  agent: Holdpoint,
  data: string | undefined,
  output: Output,
): Promise<void> {
  const { isRunning, problem } = await botOf(admin);
  if (problem) output.aside({ problem }, [line(warning(problem))]);
  if (!isRunning) await startBot(admin, dataFolder(data), output);

  const me = await admin.getMe();
  const links = await collect(admin.listChatLinks({ limit: 500 }));
  if (!links.some(({ person, account }) => person === me.name && account.platform === 'telegram')) {
    await (await startLinking(admin, output)).linked();
  }
  await sendTestCard(agent, output);
}

async function botOf(admin: Holdpoint): Promise<{ isRunning: boolean; problem?: string }> {
  const { bots, problems } = await admin.startChatLink();
  const isTelegram = ({ platform }: { platform: string }) => platform === 'telegram';
  return { isRunning: bots.some(isTelegram), problem: problems.find(isTelegram)?.detail };
}

async function startBot(admin: Holdpoint, folder: string, output: Output): Promise<void> {
  if (serverOf(folder) !== admin.url) {
    throw new CliError(
      'configuration',
      `${folder} is not the data folder of ${admin.url}, so a bot's token cannot be left there. Name the folder with --data, or start that server with HOLDPOINT_TELEGRAM_TOKEN; then run this again.`,
    );
  }
  output.aside({ waitingFor: 'telegram_token' }, [
    line(),
    line(
      strong('Make a Telegram bot: '),
      'send ',
      code('/newbot'),
      ' to https://t.me/BotFather and copy the token.',
    ),
  ]);
  const token = await askSecret('Bot token (not shown): ');
  const bot = await nameOfBot(token);
  const file = join(folder, 'telegram.token');
  await writePrivateFile(file, `${token}\n`);
  output.result({ bot, tokenFile: file }, [line(good('Saved'), ` the token of @${bot} in ${file}`)]);

  const giveUpAtMs = Date.now() + NOTIFIER_SECONDS * 1000;
  for (;;) {
    const { isRunning, problem } = await botOf(admin);
    if (isRunning) return;
    if (Date.now() > giveUpAtMs) {
      throw new CliError(
        'tryAgain',
        `The Telegram notifier did not start within ${NOTIFIER_SECONDS} s. ${problem ?? '`holdpoint up` starts it, and its output says what went wrong.'} Then run this again.`,
      );
    }
    await delay(LOOK_EVERY_MS);
  }
}

function serverOf(folder: string): string | null {
  try {
    return readCredentials(credentialsFile(folder)).url;
  } catch {
    return null;
  }
}

/** The token is part of the address, so no error of `fetch` is passed on. */
async function nameOfBot(token: string): Promise<string> {
  if (!/^\d{1,20}:[\w-]{1,200}$/.test(token)) {
    throw new CliError(
      'invalid',
      "That is not a bot's token, which is digits, a colon, and then letters and digits.",
    );
  }
  const api = (process.env.HOLDPOINT_TELEGRAM_API_URL || TELEGRAM_API).replace(/\/$/, '');
  const response = await fetch(`${api}/bot${token}/getMe`, {
    redirect: 'error',
    signal: AbortSignal.timeout(GET_ME_MS),
  }).catch(() => null);
  if (response && [401, 404].includes(response.status)) {
    throw new CliError('refused', 'Telegram does not know that token. Copy it again from @BotFather.');
  }
  const answer = (await response?.json().catch(() => null)) as { result?: { username?: string } } | null;
  if (answer?.result?.username) return answer.result.username;
  const why = response ? `it answered ${response.status}` : 'it cannot be reached';
  throw new CliError(
    'unavailable',
    `Telegram could not check the token: ${why}. Nothing was saved; try again.`,
  );
}

/** A question, because no policy can settle one before it is sent. */
async function sendTestCard(agent: Holdpoint, output: Output): Promise<void> {
  output.aside({ waitingFor: 'test_card' }, [line('Sending a test card. Tap its button in Telegram.')]);
  const text = 'This is a test. When Claude Code needs your approval, it will ask here. Can you see this?';
  const { status, decision } = await agent.ask(
    { kind: 'question', questions: [{ id: 'test', text, options: [{ label: 'It works' }] }] },
    {
      task: { title: 'Holdpoint set-up' },
      timeout: { mode: 'expire', seconds: TEST_CARD_SECONDS },
      leaseSeconds: 10,
      connectSeconds: 5,
    },
  );
  output.result({ testCard: status, via: decision?.via ?? null }, [
    decision
      ? line(good('Answered'), ` by ${decision.by.name} via ${decision.via}.`)
      : line(warning('The test card was not answered. '), 'If it never came, run ', code('holdpoint doctor')),
  ]);
}
