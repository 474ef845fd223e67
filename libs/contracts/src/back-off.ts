interface BackOff {
  firstMs: number;
  longestMs: number;
}

/** The wait before a retry, with `retries` counted from 0. The jitter keeps a fleet from returning at once. */
export const backOffMs = (retries: number, { firstMs, longestMs }: BackOff): number =>
  Math.min(firstMs * 2 ** retries, longestMs) * (0.5 + Math.random() / 2);
