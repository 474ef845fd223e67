import { parseArgs } from 'node:util';

/** Under the 600 s that Claude Code gives a hook whose settings name no time-out. */
export const DEFAULT_TIMEOUT_SECONDS = 570;
export const DEFAULT_LEASE_SECONDS = 20;
/** A timer past 2^31 ms would fire at once. */
const MAX_SECONDS = 2_000_000;

export interface HookOptions {
  credentials?: string;
  data?: string;
  timeoutSeconds: number;
  leaseSeconds: number;
}

/** Read without commander, which takes longer to load than the hook takes to run. */
export function hookOptions(args: string[]): HookOptions {
  const text = { type: 'string' } as const;
  const { values, tokens } = parseArgs({
    args,
    tokens: true,
    options: { credentials: text, data: text, timeout: text, lease: text, json: { type: 'boolean' } },
  });
  for (const token of tokens) {
    if (token.kind === 'option' && token.value !== undefined && token.value !== values[token.name])
      throw new Error(`The hook's --${token.name} is given twice, and takes one value.`);
  }
  return {
    credentials: values.credentials,
    data: values.data,
    timeoutSeconds: seconds('--timeout', values.timeout) ?? DEFAULT_TIMEOUT_SECONDS,
    leaseSeconds: seconds('--lease', values.lease) ?? DEFAULT_LEASE_SECONDS,
  };
}

function seconds(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,6}$/.test(text) && Number(text) <= MAX_SECONDS) return Number(text);
  throw new Error(`The hook's ${flag} must be a whole number of seconds, from 1 to ${MAX_SECONDS}.`);
}
