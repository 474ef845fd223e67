import { setFlagsFromString } from 'node:v8';

/**
 * On a machine with much memory, V8 lets the heap grow to four times what is live before it collects. A server with
 * thousands of waiting runners would then take far more than it needs.
 */
export function boundHeapGrowth(): void {
  setFlagsFromString('--heap-growing-percent=100');
}
