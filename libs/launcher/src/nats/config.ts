// NATS reads JSON as its configuration format.
import { LOOPBACK, SERVICE_USER, type Access } from '../private-server';
import { runnerAccount, SERVICE_ACCOUNT, SERVICE_EXPORTS, type RunnerUser } from './accounts';

const MAX_PAYLOAD_BYTES = 4 * 1024 * 1024;
/** More than any disk. Left to itself, the broker keeps for good to a share of what was free when it started. */
const MAX_STORE_BYTES = 2 ** 50;

export interface Broker extends Access {
  name: string;
  storeFolder: string;
}

/** The whole configuration of the private broker. */
export function brokerConfig({ name, port, password, storeFolder }: Broker, runners: RunnerUser[]): string {
  const services = {
    jetstream: 'enabled',
    users: [{ user: SERVICE_USER, password }],
    exports: SERVICE_EXPORTS,
  };
  const accounts = runners.map(runnerAccount).map(({ name, ...account }) => [name, account] as const);
  const config = {
    server_name: name,
    listen: `${LOOPBACK}:${port}`,
    max_payload: MAX_PAYLOAD_BYTES,
    jetstream: { store_dir: storeFolder, max_file_store: MAX_STORE_BYTES },
    accounts: { [SERVICE_ACCOUNT]: services, ...Object.fromEntries(accounts) },
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}

/** What an operator adds to a NATS server that Holdpoint does not run, to let one agent's runners in. */
export function runnerUserConfig(runner: RunnerUser): string {
  const { name, users, imports } = runnerAccount(runner);
  const list = (items: object[]) => items.map((item) => `    ${JSON.stringify(item)}`);
  return [
    `# Add this to the server's "accounts" block, then reload the server (NATS 2.9 needs two reloads).`,
    `# Holdpoint's services must be in an account named ${SERVICE_ACCOUNT}, with JetStream on and these exports:`,
    '#   exports: [',
    ...list(SERVICE_EXPORTS).map((line) => `# ${line}`),
    '#   ]',
    `${name}: {`,
    '  users: [',
    ...list(users),
    '  ]',
    '  imports: [',
    ...list(imports),
    '  ]',
    '}',
    '',
  ].join('\n');
}
