// Starts a stream in the middle of its log. NATS 2.9 has no setting for that, but a purge moves an empty stream's
// sequence. Early 2.9 goes on checking publishes against the old one, until its store next refuses a message.
// So the stream is made shut, and any replica that finds it so takes the same steps to open it.
import { workspaceEvents } from '@holdpoint/contracts';
import { DiscardPolicy, type StreamAPI, type StreamConfig, type StreamInfo } from 'nats';
import { API_ERRORS, apiError, type JetStream } from './jetstream';

const SHUT = /^Starting after (\d+)$/;

/** No event has this subject, and an open stream does not take it, so a late knock can never be stored. */
const doorOf = (workspace: string) => workspaceEvents(workspace).replace(/\.>$/, '');

/** One replica, since on several a refusal counts as a fault of the cluster. The others are added once it is open. */
export const shutConfig = (workspace: string, startAfter: number): Partial<StreamConfig> => ({
  description: `Starting after ${startAfter}`,
  subjects: [doorOf(workspace)],
  discard: DiscardPolicy.New,
  max_bytes: 1,
  num_replicas: 1,
});

export const isShut = ({ config }: StreamInfo) => SHUT.test(config.description ?? '');

export async function open(
  { client }: JetStream,
  streams: StreamAPI,
  workspace: string,
  { config: { name, description } }: StreamInfo,
): Promise<StreamInfo> {
  await streams.purge(name, { seq: Number(SHUT.exec(description!)![1]) + 1 });
  const refusal: unknown = await client
    .publish(doorOf(workspace), Buffer.from('knock'))
    .catch((error: unknown) => error);
  if (apiError(refusal) !== API_ERRORS.notStored) {
    // Another replica may have opened it meanwhile.
    const found = await streams.info(name);
    if (isShut(found)) throw refusal;
    return found;
  }
  const subjects = [workspaceEvents(workspace)];
  return streams.update(name, { description: '', subjects, discard: DiscardPolicy.Old, max_bytes: -1 });
}
