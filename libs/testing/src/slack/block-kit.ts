// The part of Block Kit that the fake takes, with Slack's limits. An unknown field is an error, as it is there.
import { z } from 'zod';
import { violation } from './refusal';

/** Undocumented. Messages fail near 13,000 characters, and one was reported to fail at 11,341. */
const MAX_TOTAL = 11_000;

/** Slack stores `&`, `<` and `>` as entities, and counts what it stores. */
export const storedLength = (text: string): number =>
  [...text.replace(/&(?!(amp|lt|gt);)/g, '&amp;').replace(/[<>]/g, '&lt;')].length;

const sized = (most: number) =>
  z
    .string()
    .min(1)
    .refine((text) => storedLength(text) <= most, `must be at most ${most} characters after escaping`);
const id = z.string().min(1).max(255);
const plain = (most: number) =>
  z.strictObject({ type: z.literal('plain_text'), text: sized(most), emoji: z.boolean().optional() });
const mrkdwn = (most: number) =>
  z.strictObject({ type: z.literal('mrkdwn'), text: sized(most), verbatim: z.boolean().optional() });
const text = (most: number) => z.discriminatedUnion('type', [plain(most), mrkdwn(most)]);
const block = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), block_id: id.optional(), ...shape });

const style = z.partialRecord(z.enum(['bold', 'italic', 'strike', 'code']), z.boolean()).optional();
const Inline = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('text'), text: z.string().min(1), style }),
  z.strictObject({ type: z.literal('link'), url: z.url().max(3000), text: z.string().optional(), style }),
  z.strictObject({ type: z.literal('user'), user_id: id }),
  z.strictObject({ type: z.literal('broadcast'), range: z.enum(['here', 'channel', 'everyone']) }),
]);
const inlines = z.array(Inline).min(1);
const Paragraph = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['rich_text_section', 'rich_text_quote']), elements: inlines }),
  z.strictObject({
    type: z.literal('rich_text_preformatted'),
    elements: inlines,
    language: z.string().optional(),
  }),
]);

const Button = z.strictObject({
  type: z.literal('button'),
  text: plain(75),
  action_id: id,
  value: sized(2000).optional(),
  url: z.url().max(3000).optional(),
  style: z.enum(['primary', 'danger']).optional(),
});

const areDistinct = (ids: (string | undefined)[]) => {
  const given = ids.filter((each) => each !== undefined);
  return new Set(given).size === given.length;
};

const Block = z.discriminatedUnion('type', [
  block('header', { text: plain(150) }),
  block('divider', {}),
  block('section', {
    text: text(3000),
    fields: z.array(text(2000)).max(10).optional(),
    expand: z.boolean().optional(),
  }),
  block('context', { elements: z.array(text(3000)).min(1).max(10) }),
  block('rich_text', { elements: z.array(Paragraph).min(1) }),
  block('actions', {
    elements: z
      .array(Button)
      .min(1)
      .max(25)
      .refine((buttons) => areDistinct(buttons.map((each) => each.action_id)), 'repeats an action_id'),
  }),
  block('input', {
    label: plain(2000),
    element: z.strictObject({
      type: z.literal('plain_text_input'),
      action_id: id,
      multiline: z.boolean().optional(),
      focus_on_load: z.boolean().optional(),
      max_length: z.int().min(1).max(3000).optional(),
    }),
  }),
]);
const blocks = (most: number) =>
  z
    .array(Block)
    .max(most)
    .refine((all) => areDistinct(all.map((each) => each.block_id)), 'repeats a block_id');
const MessageBlocks = blocks(50);

const Modal = z.strictObject({
  type: z.literal('modal'),
  title: plain(24),
  submit: plain(24),
  close: plain(24).optional(),
  callback_id: id.optional(),
  private_metadata: z.string().max(3000).optional(),
  blocks: blocks(100),
});

export type Block = z.infer<typeof Block>;
export type Inline = z.infer<typeof Inline>;
export type Modal = z.infer<typeof Modal>;
export type TextObject = z.infer<ReturnType<typeof text>>;

export function parseBlocks(json: string): Block[] {
  const parsed = parse(MessageBlocks, json, 'invalid_blocks');
  const total = totalLength(parsed);
  if (total > MAX_TOTAL) throw violation('msg_blocks_too_long', `the blocks hold ${total} characters`);
  return parsed;
}

export const parseModal = (json: string): Modal => parse(Modal, json, 'invalid_arguments');

export function parse<T>(schema: z.ZodType<T>, json: string, error: string): T {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw violation(error, 'not JSON');
  }
  // JSON.stringify writes half a surrogate pair as an escape, and a whole one as it is.
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/i.test(json)) throw violation(error, 'half a surrogate pair');
  const result = schema.safeParse(value);
  if (!result.success) throw violation(error, z.prettifyError(result.error));
  return result.data;
}

function totalLength(value: unknown, field = ''): number {
  if (typeof value === 'string') return ['text', 'url', 'value'].includes(field) ? storedLength(value) : 0;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce((sum, [key, each]) => sum + totalLength(each, key), 0);
}
