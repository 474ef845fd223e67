// Discord's documented limits on what a bot sends. Its OpenAPI file lacks several: 2,000 characters of content,
// 6,000 in all embeds together, and a custom_id that is unique in its message.
import { z } from 'zod';
import { demand } from './errors';

export const FLAGS = { suppressEmbeds: 4, ephemeral: 64, silent: 4096 };

const lengthOf = (text = '') => [...text].length;
const text = (most: number, least = 1) =>
  z
    .string()
    .refine((value) => !/\p{Surrogate}/u.test(value), 'has half a surrogate pair')
    .refine(
      (value) => lengthOf(value.trim()) >= least && lengthOf(value) <= most,
      `must have ${least} to ${most} characters`,
    );
const areUnique = (values: unknown[]) => new Set(values).size === values.length;
const Id = z.string().regex(/^\d+$/);

const Button = z.union([
  z.object({ type: z.literal(2), style: z.literal([1, 2, 3, 4]), label: text(80), custom_id: text(100) }),
  z.object({ type: z.literal(2), style: z.literal(5), label: text(80), url: text(512) }),
]);
const Rows = z
  .array(z.object({ type: z.literal(1), components: z.array(Button).min(1).max(5) }))
  .max(5)
  .refine((rows) => areUnique(buttonsOf(rows).map(({ data }) => data)), 'repeats a custom_id');

export const buttonsOf = (rows: { components: z.infer<typeof Button>[] }[] = []) =>
  rows
    .flatMap((row) => row.components)
    .flatMap((button) => ('custom_id' in button ? [{ label: button.label, data: button.custom_id }] : []));

const Embed = z.object({
  title: text(256).optional(),
  description: text(4096).optional(),
  fields: z
    .array(z.object({ name: text(256), value: text(1024) }))
    .max(25)
    .optional(),
  footer: z.object({ text: text(2048) }).optional(),
  author: z.object({ name: text(256) }).optional(),
});

export const textsOf = (embeds: z.infer<typeof Embed>[] = []): string[] =>
  embeds
    .flatMap(({ author, title, description, fields = [], footer }) => [
      author?.name,
      title,
      description,
      ...fields.flatMap(({ name, value }) => [name, value]),
      footer?.text,
    ])
    .filter((each) => each !== undefined);

/** Discord would take a message without `allowed_mentions`, and ping. Holdpoint must never send one. */
export const MessageBody = z.object({
  content: text(2000, 0).optional(),
  embeds: z
    .array(Embed)
    .max(10)
    .refine((embeds) => lengthOf(textsOf(embeds).join('')) <= 6000, 'have over 6000 characters together')
    .optional(),
  components: Rows.optional(),
  allowed_mentions: z.strictObject({ parse: z.tuple([]), replied_user: z.literal(false).optional() }),
  flags: z
    .int()
    .refine((flags) => !(flags & ~(FLAGS.suppressEmbeds | FLAGS.ephemeral | FLAGS.silent)), 'is not settable')
    .optional(),
  nonce: text(25).optional(),
  enforce_nonce: z.boolean().optional(),
  message_reference: z.object({ message_id: Id, fail_if_not_exists: z.boolean().optional() }).optional(),
  attachments: z
    .array(z.object({ id: Id, description: text(1024, 0).optional() }))
    .max(10)
    .optional(),
});
export type MessageBody = z.infer<typeof MessageBody>;

const TextInput = z.strictObject({
  type: z.literal(4),
  custom_id: text(100),
  style: z.literal([1, 2]),
  required: z.boolean().optional(),
  max_length: z.int().min(1).max(4000).default(4000),
});
const Modal = z.object({
  custom_id: text(100),
  title: text(45),
  components: z
    .array(z.object({ type: z.literal(18), label: text(45), component: TextInput }))
    .min(1)
    .max(5),
});
export type Modal = z.infer<typeof Modal>;

export const Callback = z.discriminatedUnion('type', [
  z.object({ type: z.literal(4), data: MessageBody }),
  z.object({
    type: z.literal(5),
    data: z.object({ flags: z.literal(FLAGS.ephemeral).optional() }).optional(),
  }),
  z.object({ type: z.literal(6) }),
  z.object({ type: z.literal(7), data: MessageBody }),
  z.object({ type: z.literal(9), data: Modal }),
]);

const Named = z.object({ name: z.string().regex(/^[-_\p{Ll}\p{N}]{1,32}$/u), description: text(100) });
const Option = Named.extend({
  type: z.literal(3),
  required: z.boolean().default(false),
  choices: z
    .array(z.object({ name: text(100), value: text(100) }))
    .max(25)
    .optional(),
});
const Command = Named.extend({
  contexts: z.array(z.literal([0, 1, 2])).default([0]),
  options: z
    .array(Option)
    .max(25)
    .refine((options) => areUnique(options.map(({ name }) => name)), 'repeat a name')
    .refine(
      (options) => options.every(({ required }, at) => !required || options[at - 1]?.required !== false),
      'have a required one after an optional one',
    )
    .default([]),
});
export type Command = z.infer<typeof Command>;
export const Commands = z
  .array(Command)
  .max(100)
  .refine((commands) => areUnique(commands.map(({ name }) => name)), 'repeat a name');

export const Recipient = z.object({ recipient_id: Id });

export function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const { success, data, error } = schema.safeParse(body);
  demand(success, error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; ') ?? '');
  return data;
}
