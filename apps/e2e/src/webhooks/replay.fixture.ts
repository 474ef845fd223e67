import { streamName } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { connectAsService } from '../servers.fixture';

/** Removes the notifier's place in the stream, and resolves once it has read everything again. */
export async function replayStream(natsUrl) {
  const connection = await connectAsService(natsUrl);
  try {
    const { consumers } = await connection.jetstreamManager();
    const name = [streamName('default'), 'notifier-webhook'];
    await consumers.delete(...name);
    await eventually(async () =>
      expect(await consumers.info(...name)).toMatchObject({ num_pending: 0, num_ack_pending: 0 }),
    );
  } finally {
    await connection.close();
  }
}
