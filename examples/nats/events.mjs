// Prints the agent's events from its durable consumer, those that came while it was away too.
import { nats, user } from './connect.mjs';

const consumer = await nats.jetstream().consumers.get(user.events.stream, user.events.consumer);
for await (const message of await consumer.consume()) {
  const { position, type, subject } = message.json();
  console.log(position, type, subject);
  // After the work, so that a crash repeats the event and does not lose it.
  message.ack();
}
