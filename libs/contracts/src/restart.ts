// What a task runs with, and what a restart changes of it.
import { z } from 'zod';
import { Actor, Note, optional, Slug, text, Time } from './fields';
import { LIMITS } from './limits';

const configOf = <T extends z.ZodType>(value: T) =>
  z
    .record(
      z
        .string()
        .regex(/^[A-Za-z][\w./-]{0,63}$/, 'must be a letter, and up to 63 letters, digits or . / _ -'),
      value,
    )
    .refine(
      (config) => Object.keys(config).length <= LIMITS.taskConfigEntries,
      `must have at most ${LIMITS.taskConfigEntries} entries`,
    );
const Value = z.string().max(LIMITS.labelLength);

export const TaskConfig = configOf(Value);
export type TaskConfig = z.infer<typeof TaskConfig>;
/** A mask may be longer than what it hides. */
export const StoredConfig = z.record(z.string(), z.string());

export const RestartRequest = z.strictObject({
  note: optional(Note),
  prompt: optional(text(LIMITS.userRequestLength).regex(/\S/, 'must not be blank')),
  config: optional(configOf(Value.nullable()).describe("Laid over the task's. Null removes an entry.")),
  agent: optional(Slug.describe('For an admin: the agent that takes the work over, in a task of its own')),
});
export type RestartRequest = z.infer<typeof RestartRequest>;

const Terms = z.object({
  config: StoredConfig,
  agent: z.string().describe('The agent that is to run it'),
  taskId: z.string().describe('The task in which it goes on: this one, unless it was handed over'),
  from: z
    .object({ agent: z.string(), taskId: z.string() })
    .nullable()
    .describe('The task that was handed over to make this one'),
  changed: z.array(z.string()).describe('`prompt`, and `config.NAME` for each entry that was set or removed'),
  withheld: z
    .array(z.string())
    .describe('`prompt` or `config.NAME`, where it is left out as masked or erased. Use your own copy.'),
});

/** As the log has it. A gate's prompt is never copied, so that it goes when the gate is erased. */
export const LoggedRestart = Terms.extend({
  prompt: z.string().optional().describe('One that was given with this restart, or an earlier one'),
  promptFrom: z
    .string()
    .optional()
    .describe("The gate whose `userRequest` is the prompt. The task's `restart` has the text."),
});
export type LoggedRestart = z.infer<typeof LoggedRestart>;

export const Restart = Terms.extend({
  prompt: z.string().nullable().describe('Null where it is withheld, or the task never stated one'),
  by: Actor,
  note: z.string().nullable(),
  at: Time,
});
export type Restart = z.infer<typeof Restart>;
