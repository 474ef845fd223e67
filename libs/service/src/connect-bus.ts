import { accessSync, constants, statSync } from 'node:fs';
import { type Bus, NatsBus } from '@holdpoint/bus';
import { z } from 'zod';
import type { Logger } from './logger';
import { type Environment, readSettings, wholeNumber } from './settings';

export type ConnectBus = (options: { name: string; env: Environment; logger: Logger }) => Promise<Bus>;

const File = z.string().refine(isReadableFile, 'must name a file that this user can read').optional();

export const NatsSettings = z
  .object({
    NATS_URL: z
      .string('must be a URL such as nats://USER:PASSWORD@HOST:4222')
      .describe('The NATS servers, with commas between them; the scheme `tls://` requires TLS.'),
    NATS_CA_FILE: File.describe("A PEM file of the authorities to trust for NATS, in place of Node's own."),
    NATS_CERT_FILE: File.describe('A PEM client certificate, for a NATS server that verifies its clients.'),
    NATS_KEY_FILE: File.describe('The PEM private key of the client certificate.'),
    NATS_CREDS_FILE: File.describe('A `.creds` file, for a NATS server that authenticates users by JWT.'),
    HOLDPOINT_STREAM_REPLICAS: wholeNumber(1, 5)
      .optional()
      .describe('How many NATS servers keep each stream: 3 on a cluster and otherwise 1, unless set.'),
  })
  .refine(
    ({ NATS_CERT_FILE, NATS_KEY_FILE }) => !NATS_CERT_FILE === !NATS_KEY_FILE,
    'NATS_CERT_FILE and NATS_KEY_FILE go together. Set both or neither',
  );

export const connectNats: ConnectBus = ({ name, env, logger }) => {
  const [settings] = readSettings(env, NatsSettings);
  return NatsBus.connect({
    url: settings.NATS_URL,
    name,
    logger,
    files: {
      ca: settings.NATS_CA_FILE,
      cert: settings.NATS_CERT_FILE,
      key: settings.NATS_KEY_FILE,
      creds: settings.NATS_CREDS_FILE,
    },
    streamReplicas: settings.HOLDPOINT_STREAM_REPLICAS,
  });
};

function isReadableFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
