import { testRun } from './servers-run';

export default async function globalTeardown(): Promise<void> {
  await testRun.end?.();
}
