// A form as a modal. It carries the tap that opened it, so any replica can take it, also after a restart.
import type { Form } from '@holdpoint/cards';
import type { ModalView } from '@slack/web-api';
import { z } from 'zod';
import { parseJson } from './json';
import { plainText } from './render';

const MAX_INPUT = 3000;

const Opener = z.object({
  chat: z.string(),
  message: z.string(),
  data: z.string(),
  thread: z.string().optional(),
  responseUrl: z.string().optional(),
});
type Opener = z.infer<typeof Opener>;

const Submitted = z.object({
  private_metadata: z.string().transform(parseJson).pipe(Opener),
  state: z.object({ values: z.object({ form: z.object({ typed: z.object({ value: z.string() }) }) }) }),
});

export const modalOf = ({ title, label }: Form, opener: Opener): ModalView => ({
  type: 'modal',
  title: plainText(title),
  submit: plainText('Send'),
  close: plainText('Cancel'),
  private_metadata: JSON.stringify(Opener.parse(opener)),
  blocks: [
    {
      type: 'input',
      block_id: 'form',
      label: plainText(label),
      element: {
        type: 'plain_text_input',
        action_id: 'typed',
        multiline: true,
        focus_on_load: true,
        max_length: MAX_INPUT,
      },
    },
  ],
});

export function readForm(view: unknown): (Opener & { typed: string }) | undefined {
  const { data } = Submitted.safeParse(view);
  return data && { ...data.private_metadata, typed: data.state.values.form.typed.value };
}
