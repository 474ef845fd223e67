import { type Answers, canonicalJson, type DecisionRequest, type Gate } from '@holdpoint/contracts';

type Texts = Pick<DecisionRequest, 'note' | 'answers' | 'onBehalfOf'>;

/** An answer to a question called `api_key` is masked, but one of its own options is no secret: the gate shows it. */
export function withPickedOptions(
  { ask }: Gate,
  raw: Texts,
  masked: Texts,
): { answers?: Answers; masked?: boolean } {
  if (ask.kind !== 'question' || !masked.answers) return {};
  const answers = { ...masked.answers };
  for (const { id, options = [] } of ask.questions) {
    if (!Object.hasOwn(answers, id) || !Object.hasOwn(raw.answers ?? {}, id)) continue;
    answers[id] = answers[id]!.map(
      (text, index) => options.find(({ label }) => label === raw.answers?.[id]?.[index])?.label ?? text,
    );
  }
  const said = ({ note, onBehalfOf }: Texts, given?: Answers) => canonicalJson([note, onBehalfOf, given]);
  return { answers, masked: said(masked, answers) !== said(raw, raw.answers) };
}
