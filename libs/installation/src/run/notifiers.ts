import { unwatchFile, watchFile } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { NOTIFIERS } from '@holdpoint/catalogue';
import type { Environment, RunningService, StartOptions } from '@holdpoint/service';
import { isGiven, withFallbacks } from '../data-folder';
import { start } from '../services';

type Notifier = (typeof NOTIFIERS)[number];

/**
 * Runs each notifier that has a token. Telegram's may also be the data folder's telegram.token, which
 * `holdpoint setup` writes while the server runs. Gates can still be decided elsewhere, so a notifier that cannot
 * start is only reported.
 */
export async function runNotifiers(
  { env, connectBus }: StartOptions,
  folder: string,
  warn: (text: string) => void,
) {
  const running = new Map<Notifier, RunningService>();
  const restart = async (notifier: Notifier, env: Environment) => {
    try {
      await running.get(notifier)?.stop();
      running.delete(notifier);
      if (notifier.tokens.some((token) => isGiven(env, token)))
        running.set(notifier, await start(notifier, { env, connectBus }));
    } catch (error) {
      warn(`${notifier.name} is not running. ${(error as Error).message}`);
    }
  };

  const watched = NOTIFIERS.find(({ platform }) => platform === 'telegram')!;
  const file = join(folder, 'telegram.token');
  const restartTelegram = async () => {
    const isSaved = !env.HOLDPOINT_TELEGRAM_TOKEN && (await stat(file).catch(() => undefined));
    await restart(watched, isSaved ? withFallbacks(env, { HOLDPOINT_TELEGRAM_TOKEN_FILE: file }) : env);
  };
  let telegram = restartTelegram();
  const onChange = () => void (telegram = telegram.then(restartTelegram));
  watchFile(file, { interval: 1000 }, onChange);
  await Promise.all(NOTIFIERS.map((each) => (each === watched ? telegram : restart(each, env))));

  return {
    async stop() {
      unwatchFile(file, onChange);
      await telegram;
      await Promise.all([...running.values()].map((service) => service.stop()));
    },
  };
}
