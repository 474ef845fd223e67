import type { Arg } from '../shell/command';
import type { Effects } from './effects';

/** Nothing in it that two programs could read differently. */
const ADDRESS =
  /^(?:[a-z][a-z0-9+]{1,20}:\/\/)?(?:[\w.%:-]{1,300}@)?([\w.-]{1,253}|\[[\da-f:]{2,40}\])(:\d{1,5})?(?:[/?#]|$)/i;

/** With its port, since two ports of one machine are two services. */
export function hostOf({ value, unseen }: Arg): string | null {
  const [, host, port = ''] = ADDRESS.exec(value) ?? [];
  if (!host || (unseen === 'data' && !/[$`]/.test(value))) return null;
  return host.toLowerCase().replace(/^127\.0\.0\.1$|^\[::1\]$/, 'localhost') + port;
}

export const isThisMachine = (host: string): boolean => /^(?:localhost|0\.0\.0\.0)(?::|$)/.test(host);

/** The other machines that any of these words give the address of, as in `--base-url=https://…`. */
export function noteAddresses(kind: 'fetch' | 'send', args: Arg[], effects: Effects): void {
  for (const arg of args) {
    const address = /^(?:-[\w-]{1,40}=)?(\w{1,20}(?:\+\w{1,20})?:\/\/[^/].{0,600})/s.exec(arg.value)?.[1];
    if (!address) continue;
    const target = hostOf({ ...arg, value: address });
    if (!target) effects.unknown();
    else if (!isThisMachine(target)) effects.add(kind, { target });
  }
}
