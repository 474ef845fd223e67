import type { Gate } from '@holdpoint/client';
import { cut, line } from '@holdpoint/console';
import type { AskOf } from '@holdpoint/contracts';
import { enterLeadsTo } from '../ui/commit';
import { Prose, Spans, Text } from '../ui/text';
import { useIsPast } from '../ui/time';
import { choiceButton } from './decider';
import { editDraft, questionsOf, type Reply, useDraft } from './drafts';

type Question = AskOf<'question'>['questions'][number];

const BRIEF_COLUMNS = 200;

export function Questions({ gate, isBrief }: { gate: Gate; isBrief: boolean }) {
  const { replies } = useDraft(gate.id);
  const isOverdue = useIsPast(gate.deadline);
  const isOpen = gate.status === 'pending' && !isOverdue && !gate.barred?.approve;
  const answers = new Map(Object.entries(gate.decision?.answers ?? {}));
  return questionsOf(gate).map((question, nth) => (
    <QuestionFields
      key={nth}
      {...{ question, nth, isOpen, isBrief }}
      given={answers.get(question.id) ?? []}
      reply={replies[nth] ?? { picks: [], text: '' }}
      onReply={(reply) => editDraft(gate.id, { replies: { ...replies, [nth]: reply } })}
    />
  ));
}

interface Props {
  question: Question;
  nth: number;
  isOpen: boolean;
  isBrief: boolean;
  given: string[];
  reply: Reply;
  onReply: (reply: Reply) => void;
}

function QuestionFields({ question, nth, isOpen, isBrief, given, reply, onReply }: Props) {
  const { text, options = [], multiple } = question;
  // A question with one answer takes an option or typed text, never both.
  const pick = (index: number, isOn: boolean) => {
    const others = reply.picks.filter((each) => each !== index);
    onReply(
      multiple ? { ...reply, picks: isOn ? [...others, index] : others } : { picks: [index], text: '' },
    );
  };
  return (
    <fieldset className="card question" onKeyDown={(event) => enterLeadsTo(choiceButton('approve'), event)}>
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
                name={`pick-${nth}`}
                checked={reply.picks.includes(index)}
                onChange={({ target }) => pick(index, target.checked)}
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
          maxLength={10_000}
          autoComplete="off"
          aria-label={`Your own answer to question ${nth + 1}`}
          placeholder={options.length > 0 ? 'Or type your own answer' : 'Your answer'}
          value={reply.text}
          onChange={({ target }) => onReply({ picks: multiple ? reply.picks : [], text: target.value })}
        />
      )}
    </fieldset>
  );
}
