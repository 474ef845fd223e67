import type { Ask, AskOf } from '@holdpoint/contracts';
import { isNumbered, type Question } from '../grammar/reply';
import { BAR, cut, field, fieldOf, indented, quoted } from '../text/layout';
import { bad, code, faint, good, joined, type Line, line, strong } from '../text/line';
import { toolLines, toolSummary } from './tool';
import { outline, textField } from './value';

/** The whole of an ask. */
export function askLines(ask: Ask): Line[] {
  switch (ask.kind) {
    case 'tool':
      return toolLines(ask);
    case 'question':
      return ask.questions.flatMap((_, index) => questionLines(ask.questions, index));
    case 'visual':
      return visualLines(ask);
    case 'model_change':
      return [
        ...textField('From model', ask.from),
        ...textField('To model', ask.to, 'code'),
        ...textField('Reason', ask.reason),
      ];
    case 'plan':
      return textField('Plan', ask.text);
    case 'workflow':
      return [
        ...textField('Workflow', ask.workflow),
        ...textField('Step', ask.step, 'code'),
        ...(ask.data === undefined ? [] : fieldOf('Data', outline(ask.data))),
      ];
  }
}

export function questionLines(questions: Question[], index: number): Line[] {
  const question = questions[index];
  if (!question) return [];
  const isAlone = questions.length === 1;
  const options = (question.options ?? []).flatMap(({ label, description }, place) => [
    line([BAR], '  ', strong(isNumbered(question) ? `${place + 1}. ` : '- '), label),
    ...(description ? indented(quoted(description, 'faint'), 5).map((row) => [BAR, ...row]) : []),
  ]);
  const about = joined(
    [!isAlone && faint(`id: ${question.id}`), question.multiple && faint('pick any number')],
    faint(' · '),
  );
  return fieldOf(isAlone ? 'Question' : `Question ${index + 1}`, [
    ...quoted(question.text, 'strong'),
    ...options,
    ...(about.length > 0 ? [about] : []),
  ]);
}

function visualLines({ captures, judge }: AskOf<'visual'>): Line[] {
  const captured = captures.map(({ label, before, after }) =>
    line([BAR], label, before && faint(`  before: ${before}`), after && faint(`  after: ${after}`)),
  );
  const verdict = judge ? (judge.verdict === 'pass' ? good('PASS') : bad('FAIL')) : line('not run');
  return [
    ...fieldOf('Captures', captured),
    ...field('', faint('The images cannot be shown here.')),
    ...fieldOf('Judge', [verdict, ...(judge?.reasons ?? []).flatMap((reason) => quoted(reason))]),
  ];
}

/** One line for a list, marked where it is cut. */
export function askSummary(ask: Ask, columns = 60): Line {
  return cut(summaryOf(ask), columns);
}

function summaryOf(ask: Ask): Line {
  const kind = faint(`${ask.kind.replace('_', ' ')}: `);
  switch (ask.kind) {
    case 'tool':
      return toolSummary(ask);
    case 'question':
      return line(kind, ask.questions.map(({ text }) => text).join(' / '));
    case 'visual':
      return line(kind, ask.captures.map(({ label }) => label).join(', '));
    case 'model_change':
      return line(kind, `${ask.from} to `, code(ask.to));
    case 'plan':
      return line(kind, ask.text);
    case 'workflow':
      return line(kind, `${ask.workflow}/${ask.step}`);
  }
}
