import { type Bus, NatsBus } from '@holdpoint/bus';
import { z } from 'zod';
import type { Logger } from './logger';
import { type Environment, readSettings } from './settings';

export type ConnectBus = (options: { name: string; env: Environment; logger: Logger }) => Promise<Bus>;

export const NatsSettings = z.object({
  NATS_URL: z.string('must be a URL such as nats://USER:PASSWORD@HOST:4222'),
});

export const connectNats: ConnectBus = ({ name, env, logger }) => {
  const [settings] = readSettings(env, NatsSettings);
  return NatsBus.connect({ url: settings.NATS_URL, name, logger });
};
