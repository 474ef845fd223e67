// The steps from no bot to a card on the user's phone.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { credentialsFile } from '@holdpoint/catalogue/data-folder';
import type { Gate, Holdpoint } from '@holdpoint/client';
import { collect } from '@holdpoint/console';
import { CliError } from '@holdpoint/contracts/cli-error';
import { writePrivateFile } from '@holdpoint/launcher';
import { findCredentials } from '../hook/credentials';

const TELEGRAM_API = 'https://api.telegram.org';
const GET_ME_MS = 15_000;
const NOTIFIER_SECONDS = 30;
const LOOK_EVERY_MS = 1000;
const TEST_CARD_SECONDS = 120;

export async function isLinked(admin: Holdpoint): Promise<boolean> {
  const me = await admin.getMe();
  const links = await collect(admin.listChatLinks({ limit: 500 }));
  return links.some(({ person, account }) => person === me.name && account.platform === 'telegram');
}

export async function botOf(admin: Holdpoint): Promise<{ isRunning: boolean; problem?: string }> {
  const { bots, problems } = await admin.startChatLink();
  const isTelegram = ({ platform }: { platform: string }) => platform === 'telegram';
  return { isRunning: bots.some(isTelegram), problem: problems.find(isTelegram)?.detail };
}

export function checkBotFolder(admin: Holdpoint, folder: string): void {
  if (findCredentials(credentialsFile(folder))?.url !== admin.url) {
    throw new CliError(
      'configuration',
      `${folder} is not the data folder of ${admin.url}, so a bot's token cannot be left there. Name the folder with --data, or start that server with HOLDPOINT_TELEGRAM_TOKEN; then run this again.`,
    );
  }
}

export async function saveBotToken(folder: string, token: string) {
  const bot = await nameOfBot(token);
  const tokenFile = join(folder, 'telegram.token');
  await writePrivateFile(tokenFile, `${token}\n`);
  return { bot, tokenFile };
}

export async function awaitBot(admin: Holdpoint): Promise<void> {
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
export function sendTestCard(agent: Holdpoint, title: string): Promise<Gate> {
  const text = `This is a test. When ${title} needs your approval, it will ask here. Can you see this?`;
  return agent.ask(
    { kind: 'question', questions: [{ id: 'test', text, options: [{ label: 'It works' }] }] },
    {
      task: { title: 'Holdpoint set-up' },
      timeout: { mode: 'expire', seconds: TEST_CARD_SECONDS },
      leaseSeconds: 10,
      connectSeconds: 5,
    },
  );
}
