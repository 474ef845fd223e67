import { isTombstone, ProblemError, runnerNames, streamName, workspaceEvents } from '@holdpoint/contracts';
import { ErrorCode, headers, type NatsError, StorageType } from 'nats';
import type { EventConsumer, EventStream, OutgoingEvent } from '../bus';
import { brokerOutage, hasCode } from './connection';
import { API_ERRORS, apiError, ignoring, type JetStream, NEW_STREAM_SUBJECT } from './jetstream';
import { PullConsumer } from './pull-consumer';

const ifNoConsumer = ignoring(API_ERRORS.noStream, API_ERRORS.noConsumer);

export class NatsEventStream implements EventStream {
  private readonly name: string;

  constructor(
    private readonly jetStream: JetStream,
    private readonly workspace: string,
  ) {
    this.name = streamName(workspace);
  }

  lastPosition({ readOnly = false } = {}): Promise<number> {
    const { connection, replication } = this.jetStream;
    return this.jetStream.manage(async ({ streams }) => {
      const found = await streams.info(this.name).catch(ignoring(API_ERRORS.noStream));
      if (found && !readOnly) replication.raise(streams, found.config);
      if (found || readOnly) return found?.state.last_seq ?? 0;
      const subjects = [workspaceEvents(this.workspace)];
      const made = await replication.make(streams, { name: this.name, subjects, storage: StorageType.File });
      connection.nats.publish(NEW_STREAM_SUBJECT);
      return made.state.last_seq;
    });
  }

  async publish(events: readonly OutgoingEvent[]): Promise<boolean> {
    this.jetStream.connection.requireConnected();
    // After a refusal the broker refuses the rest too, so no gap can form, and the last one's answer speaks for all.
    // The first is asked for too: an event that can never be stored will come first next time, and say why.
    const last = events.length - 1;
    const stored = await Promise.all(
      events.flatMap((event, index) => {
        if (index === 0 || index === last) return [this.store(event)];
        this.send(event);
        return [];
      }),
    );
    return stored.every(Boolean);
  }

  bodyAt(position: number): Promise<string | undefined> {
    return this.jetStream.manage(async ({ streams }) => {
      const stored = streams.getMessage(this.name, { seq: position });
      return (await stored.catch(ignoring(API_ERRORS.noMessage)))?.string();
    });
  }

  /** The broker overwrites each message's bytes on disk. */
  async erase(positions: readonly number[]): Promise<void> {
    for (const position of positions) {
      const body = await this.bodyAt(position);
      if (body && !isTombstone(JSON.parse(body) as object))
        await this.jetStream.manage(({ streams }) => streams.deleteMessage(this.name, position, true));
    }
  }

  async remove(): Promise<void> {
    await this.jetStream.manage(({ streams }) =>
      streams.delete(this.name).catch(ignoring(API_ERRORS.noStream)),
    );
  }

  async addRunnerConsumer(agent: string): Promise<void> {
    const { consumer, subject } = runnerNames(this.workspace, agent).events;
    await this.lastPosition();
    const hasStream = await this.jetStream.addConsumer(this.workspace, consumer, { filter_subject: subject });
    if (!hasStream) throw brokerOutage();
  }

  async removeRunnerConsumer(agent: string): Promise<void> {
    const { consumer } = runnerNames(this.workspace, agent).events;
    await this.jetStream.manage(({ consumers }) => consumers.delete(this.name, consumer).catch(ifNoConsumer));
  }

  consumer(service: string): EventConsumer {
    return new PullConsumer(this.jetStream, this.workspace, service);
  }

  lag(service: string): Promise<number | undefined> {
    return this.jetStream.manage(async ({ consumers }) => {
      const found = await consumers.info(this.name, service).catch(ifNoConsumer);
      return found && found.num_pending + found.num_ack_pending;
    });
  }

  private send({ position, subject, body }: OutgoingEvent): void {
    const { connection } = this.jetStream;
    const condition = headers();
    condition.set('Nats-Expected-Last-Sequence', String(position - 1));
    connection.attempt(() => connection.nats.publish(subject, Buffer.from(body), { headers: condition }));
  }

  private async store({ position, subject, body }: OutgoingEvent): Promise<boolean> {
    // Older brokers take a last sequence of 0 for no condition at all, but they do enforce it for a subject.
    const expect = { lastSequence: position - 1, ...(position === 1 && { lastSubjectSequence: 0 }) };
    try {
      await this.jetStream.client.publish(subject, Buffer.from(body), { expect });
      return true;
    } catch (error) {
      if (apiError(error) === API_ERRORS.wrongLastSequence) return false;
      // First, because a refusal for want of room has the code of a stream that is missing.
      if (apiError(error)) throw notStored(error as NatsError);
      if (hasCode(error, ErrorCode.NoResponders)) return false;
      throw brokerOutage(error);
    }
  }
}

const notStored = (cause: NatsError) =>
  new ProblemError(
    'unavailable',
    `NATS refused to store an event: ${cause.api_error?.description}. Check its disk, its max_file_store and the stream's limits.`,
    { cause },
  );
