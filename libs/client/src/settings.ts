import { ConfigurationError } from './errors';

export interface HoldpointOptions {
  /** Defaults to HOLDPOINT_URL, then to `http://127.0.0.1:7420`. It may have a path. */
  url?: string;
  /** Defaults to HOLDPOINT_TOKEN. */
  token?: string;
  /** Sent with every request. */
  headers?: Record<string, string>;
  /** How long one request may take, on top of its `wait`. Defaults to 15. */
  requestTimeoutSeconds?: number;
  /** Defaults to the global `fetch`. */
  fetch?: typeof fetch;
}

const DEFAULT_URL = 'http://127.0.0.1:7420';

export const fromEnvironment = (name: string) =>
  typeof process === 'undefined' ? undefined : process.env[name];

export function urlFrom(options: HoldpointOptions): string {
  const text = options.url ?? (fromEnvironment('HOLDPOINT_URL') || DEFAULT_URL);
  const url = URL.canParse(text) ? new URL(text) : null;
  // The text is never quoted: a token that was pasted into the wrong variable would end up in a log.
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw new ConfigurationError(
      `Holdpoint's address (HOLDPOINT_URL) must be an http or https URL, such as ${DEFAULT_URL}.`,
    );
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new ConfigurationError(
      "Holdpoint's address (HOLDPOINT_URL) must have no user, password, query or fragment. The token goes in HOLDPOINT_TOKEN.",
    );
  }
  return url.origin + url.pathname.replace(/\/$/, '');
}

export function tokenFrom(options: HoldpointOptions): string {
  const token = (options.token ?? fromEnvironment('HOLDPOINT_TOKEN'))?.trim();
  if (!token)
    throw new ConfigurationError('There is no Holdpoint token. Pass `token`, or set HOLDPOINT_TOKEN.');
  // `fetch` would quote a bad header's value in its own error.
  if (!/^[!-~]+$/.test(token)) {
    throw new ConfigurationError(
      'The token (HOLDPOINT_TOKEN) holds a space or a character that no token has. Copy it again.',
    );
  }
  return token;
}
