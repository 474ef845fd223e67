import type { Gate } from '@holdpoint/client';
import { cut, line } from '@holdpoint/console';
import type { Answers, AskOf } from '@holdpoint/contracts';
import { useRef } from 'react';
import { useMe } from '../api/session';
import type { Entries } from '../ui/dialog';
import { Prose, Spans, Text } from '../ui/text';
import { DECISION_FORM, whyNotMine } from './decider';

type Question = AskOf<'question'>['questions'][number];

const BRIEF_COLUMNS = 200;

/** Fields are named and valued by place, because a form would alter some characters of an id or a label. */
export function answersIn(entries: Entries, questions: Question[]): Answers | undefined {
  const answered = questions.flatMap(({ id, options }, place) => {
    const picked = entries.all(`pick-${place}`).flatMap((index) => options?.[Number(index)]?.label ?? []);
    const all = [...picked, entries.text(`text-${place}`)].filter(Boolean);
    return all.length > 0 ? [[id, all] as const] : [];
  });
  return answered.length > 0 ? Object.fromEntries(answered) : undefined;
}

export function Questions({
  gate,
  questions,
  isBrief,
}: {
  gate: Gate;
  questions: Question[];
  isBrief: boolean;
}) {
  const me = useMe();
  const isOpen = gate.status === 'pending' && !whyNotMine(gate, me);
  const answers = new Map(Object.entries(gate.decision?.answers ?? {}));
  return questions.map((question, place) => (
    <QuestionFields
      key={`${place} ${isOpen}`}
      {...{ question, place, isOpen, isBrief }}
      given={answers.get(question.id) ?? []}
    />
  ));
}

interface Props {
  question: Question;
  place: number;
  isOpen: boolean;
  isBrief: boolean;
  given: string[];
}

function QuestionFields({
  question: { text, options = [], multiple },
  place,
  isOpen,
  isBrief,
  given,
}: Props) {
  const fields = useRef<HTMLFieldSetElement>(null);
  // A question with one answer takes an option or typed text, never both.
  const clear = (selector: string, change: (input: HTMLInputElement) => unknown) => () => {
    if (!multiple) fields.current?.querySelectorAll<HTMLInputElement>(selector).forEach(change);
  };
  return (
    <fieldset className="card question" ref={fields}>
      <legend className="lead">
        {isBrief ? <Spans of={cut(line(text), BRIEF_COLUMNS)} /> : <Prose of={text} />}
        {multiple && isOpen && <small> Pick any number.</small>}
      </legend>
      {options.map(({ label, description }, index) => {
        const Option = isOpen ? 'label' : 'div';
        return (
          <Option key={index} className={`option ${given.includes(label) ? 'chosen' : ''}`}>
            {isOpen && (
              <input
                type={multiple ? 'checkbox' : 'radio'}
                form={DECISION_FORM}
                name={`pick-${place}`}
                value={index}
                onChange={clear('[type=text]', (input) => (input.value = ''))}
              />
            )}
            <span>
              <Text of={label} />
              {description && !isBrief && (
                <small>
                  <Prose of={description} />
                </small>
              )}
            </span>
          </Option>
        );
      })}
      {isOpen && (
        <input
          type="text"
          form={DECISION_FORM}
          name={`text-${place}`}
          maxLength={10_000}
          autoComplete="off"
          aria-label={`Your own answer to question ${place + 1}`}
          placeholder={options.length > 0 ? 'Or type your own answer' : 'Your answer'}
          onChange={clear('[type=radio]', (input) => (input.checked = false))}
        />
      )}
    </fieldset>
  );
}
