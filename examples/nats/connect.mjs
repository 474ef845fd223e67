import { readFileSync } from 'node:fs';
import { connect } from 'nats';

/** What `holdpoint agents nats-user NAME --json` printed, from the file that the first argument names. */
export const user = JSON.parse(readFileSync(process.argv[2], 'utf8'));

export const nats = await connect({
  servers: user.url,
  user: user.user,
  pass: user.password,
  inboxPrefix: user.inboxPrefix,
  maxReconnectAttempts: -1,
});
