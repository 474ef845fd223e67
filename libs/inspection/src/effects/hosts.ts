import type { Arg } from '../shell/command';

/** Nothing in it that two programs could read differently. */
const ADDRESS =
  /^(?:[a-z][a-z0-9+]{1,20}:\/\/)?(?:[\w.%:-]{1,300}@)?([\w.-]{1,253}|\[[\da-f:]{2,40}\])(:\d{1,5})?(?:[/?#]|$)/i;

/** With its port, since two ports of one machine are two services. */
export function hostOf({ value, unseen }: Arg): string | null {
  const [, host, port = ''] = ADDRESS.exec(value) ?? [];
  if (!host || (unseen === 'data' && !/[$`]/.test(value))) return null;
  return host.toLowerCase().replace(/^127\.0\.0\.1$|^\[::1\]$/, 'localhost') + port;
}
