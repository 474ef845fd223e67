import { rm } from 'node:fs/promises';
import { freePort, startNats, type PrivateNats } from '@holdpoint/launcher';
import { eventually } from './eventually';
import { tempFolder } from './servers-run';

export interface TestBroker extends Pick<PrivateNats, 'url' | 'storeFolder' | 'setRunnerUser'> {
  stop(): Promise<void>;
  /** Starts it again, on the same port and with the same users. */
  start(): Promise<void>;
  /** Stops it, deletes JetStream's store and starts it again. */
  wipe(): Promise<void>;
  dispose(): Promise<void>;
}

/** A real NATS server for one test file. */
export async function testBroker(): Promise<TestBroker> {
  const folder = tempFolder();
  let running: PrivateNats | undefined = await startNats({ folder });
  const { url, storeFolder } = running;

  async function stop() {
    await running?.stop();
    running = undefined;
  }

  async function start() {
    if (running) return;
    // Some outgoing connection may have been given the port meanwhile.
    await eventually(() => freePort(Number(new URL(url).port)));
    running = await startNats({ folder });
    if (running.url !== url) throw new Error("Another process took the test broker's port.");
  }

  return {
    url,
    storeFolder,
    stop,
    start,
    setRunnerUser: (change) =>
      running?.setRunnerUser(change) ?? Promise.reject(new Error('The test broker is stopped.')),
    async wipe() {
      await stop();
      await rm(storeFolder, { recursive: true, force: true });
      await start();
    },
    async dispose() {
      await stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
