import { unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment, RunningService, StartOptions } from '@holdpoint/service';
import { withFallbacks } from './data-folder';
import type { ServiceName } from './options';
import { start } from './services';

const TOKENS = {
  'notifier-telegram': ['HOLDPOINT_TELEGRAM_TOKEN'],
  'notifier-discord': ['HOLDPOINT_DISCORD_TOKEN'],
  'notifier-slack': ['HOLDPOINT_SLACK_BOT_TOKEN', 'HOLDPOINT_SLACK_APP_TOKEN'],
} satisfies Partial<Record<ServiceName, string[]>>;
type Notifier = keyof typeof TOKENS;

/**
 * Runs each chat notifier that has a token. Telegram's may also be the data folder's telegram.token, which
 * `holdpoint setup` writes while the server runs. Gates can still be decided elsewhere, so a notifier that cannot
 * start is only reported.
 */
export async function runNotifiers(
  { env, connectBus }: StartOptions,
  folder: string,
  warn: (text: string) => void,
) {
  const running = new Map<Notifier, RunningService>();
  const restart = async (name: Notifier, env: Environment) => {
    try {
      await running.get(name)?.stop();
      running.delete(name);
      if (TOKENS[name].some((token) => env[token] || env[`${token}_FILE`]))
        running.set(name, await start(name, { env, connectBus }));
    } catch (error) {
      warn(`${name} is not running. ${(error as Error).message}`);
    }
  };

  const file = join(folder, 'telegram.token');
  const restartTelegram = async () => {
    const isSaved = !env.HOLDPOINT_TELEGRAM_TOKEN && (await stat(file).catch(() => undefined));
    await restart(
      'notifier-telegram',
      isSaved ? withFallbacks(env, { HOLDPOINT_TELEGRAM_TOKEN_FILE: file }) : env,
    );
  };
  let telegram = restartTelegram();
  const onChange = () => void (telegram = telegram.then(restartTelegram));
  watchFile(file, { interval: 1000 }, onChange);
  await Promise.all([telegram, restart('notifier-discord', env), restart('notifier-slack', env)]);

  return {
    async stop() {
      unwatchFile(file, onChange);
      await telegram;
      await Promise.all([...running.values()].map((service) => service.stop()));
    },
  };
}
