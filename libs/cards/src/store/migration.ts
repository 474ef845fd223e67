import { schemaOfPlatform } from '@holdpoint/catalogue';
import { migrationsOf, type Schema } from '@holdpoint/database';

const tablesIn = (schema: string) => ({
  CreatePosts1790000000000: `
    CREATE TABLE ${schema}.notifier (
      is_only boolean PRIMARY KEY DEFAULT true CHECK (is_only),
      -- What happened before it is history, and is not posted.
      first_started_at timestamptz NOT NULL DEFAULT now(),
      lease_holder text,
      lease_until timestamptz NOT NULL DEFAULT '-infinity'
    );
    INSERT INTO ${schema}.notifier DEFAULT VALUES;

    -- A message that is in a chat, or should be. It holds none of a gate's content.
    CREATE TABLE ${schema}.posts (
      key text PRIMARY KEY,
      number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
      workspace text NOT NULL,
      subject text NOT NULL,
      task_id text NOT NULL,
      role text NOT NULL,
      part text NOT NULL,
      chat text NOT NULL,
      recipient text NOT NULL,
      created_at timestamptz NOT NULL DEFAULT now(),
      -- Written before a send, so that one whose answer was lost is known to have been tried.
      tried_at timestamptz,
      sent_at timestamptz,
      message text,
      uploads text[],
      shown text,
      is_open boolean NOT NULL DEFAULT false,
      is_plain boolean NOT NULL DEFAULT false,
      failure text,
      is_unreachable boolean NOT NULL DEFAULT false,
      -- The trace of what last made it due, if that is recorded.
      traceparent text,
      -- Counts prompts, so that one which comes during a send or an edit is not lost.
      prompts integer NOT NULL DEFAULT 1,
      due_at timestamptz DEFAULT now()
    );
    CREATE INDEX posts_of_subject ON ${schema}.posts (subject, chat);
    CREATE INDEX posts_by_message ON ${schema}.posts (chat, message);
    CREATE INDEX posts_due ON ${schema}.posts (chat) WHERE due_at IS NOT NULL;
    CREATE INDEX posts_open ON ${schema}.posts (chat, task_id) WHERE is_open;
    CREATE INDEX posts_unreachable ON ${schema}.posts (chat) WHERE is_unreachable;

    CREATE TABLE ${schema}.picks (
      gate_id text,
      chat text,
      picks jsonb NOT NULL,
      page integer NOT NULL,
      PRIMARY KEY (gate_id, chat)
    );

    -- As JSON text, because jsonb refuses NUL. An answer's event may come before its question's.
    CREATE TABLE ${schema}.questions (id text PRIMARY KEY, question text, answer text)`,
  AddAddresses1798000000170: `
    -- Where a chat's id is not enough to reach it. Each is sealed by its platform.
    CREATE TABLE ${schema}.addresses (chat text PRIMARY KEY, sealed text NOT NULL)`,
  IndexPostsOfTasks1798000000263: `
    CREATE INDEX posts_of_task ON ${schema}.posts (task_id) WHERE role IN ('thread', 'question', 'prompt')`,
  AddTaskOfQuestions1798000000271: `
    -- So that they can be erased with their task. An answer with no question is shown nowhere.
    DELETE FROM ${schema}.questions WHERE question IS NULL;
    ALTER TABLE ${schema}.questions ADD task_id text;
    UPDATE ${schema}.questions SET task_id = substring(question FROM '"task":\\{"id":"([^"]+)"');
    CREATE INDEX questions_of_task ON ${schema}.questions (task_id)`,
});

/** Each notifier has the same tables, in a schema of its own. */
export function notifierSchema(platform: string): Schema {
  const schema = schemaOfPlatform(platform);
  return { schema, migrations: migrationsOf(tablesIn(schema)) };
}
