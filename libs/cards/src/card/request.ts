// The part of a card that says what is asked. It never changes while a gate lives.
import { count, line, textOf, toolParts, uncoveredOf, whyOmitted } from '@holdpoint/console';
import { type AskOf, type Attachment, type Gate, writeJson } from '@holdpoint/contracts';
import type { Part } from './fit';
import type { Line } from './model';
import { brief, faint, mono, paragraph, strong, visible, words } from './text';

const MOST = { words: 1200, command: 3000, diff: 2500, content: 1500, data: 1500 };
const INLINE_UNITS = 80;
const INLINE_EFFECTS = 160;
/** More than this many questions share one block, since a platform limits blocks too. */
const MOST_QUESTION_BLOCKS = 4;

const caption = (text: string) => paragraph(words(faint(text)));
const quote = (text: string, most?: number): Part => ({ type: 'quote', text: visible(text), most });
const code = (text: string, most: number): Part => ({ type: 'code', text: visible(text), most });

function inlineOf(value: string): string | undefined {
  const text = textOf(line(value));
  return text.trim() && text.length <= INLINE_UNITS ? text : undefined;
}

/** On its name's line where it is short. Otherwise in a block, which can be cut and delivered whole. */
function named(name: string, value: string | undefined): Part[] {
  if (value === undefined) return [];
  const inline = inlineOf(value);
  return inline
    ? paragraph(words(faint(`${name}: `), mono(inline)))
    : [...caption(`${name}:`), code(value, MOST.data)];
}

/** One member on each line, which reads better on a phone than nested braces. */
function members(name: string, value: unknown): Part[] {
  const isObject = typeof value === 'object' && value !== null && writeJson(value).startsWith('{');
  const rows = isObject
    ? Object.entries(value).map(([key, member]) => `${writeJson(key)}: ${writeJson(member)}`)
    : [writeJson(value)];
  return rows.length > 0 ? [...caption(`${name}:`), code(rows.join('\n'), MOST.data)] : [];
}

function whereItRuns({ server, name }: AskOf<'tool'>, folder: string | undefined): Part[] {
  const [label, tool] = server ? ['MCP tool', `${server}/${name}`] : ['Tool', name];
  const [shortTool, shortFolder] = [inlineOf(tool), folder && inlineOf(folder)];
  return shortTool && shortFolder
    ? paragraph(words(faint(`${label}: `), mono(shortTool), faint(' in '), mono(shortFolder)))
    : [...named(label, tool), ...named('Folder', folder)];
}

function toolRequest(ask: AskOf<'tool'>): Part[] {
  const { command, folder, path, content, edits, otherArgs, otherContext } = toolParts(ask);
  const diff = edits.flatMap(([name, ...row]) => {
    const [title, text] = [name?.text.trim(), textOf(row.slice(row.findIndex(isBar) + 1))];
    return title && title !== 'Edit' ? [`@@ ${title}`, text] : [text];
  });
  return [
    ...(command === undefined ? [] : [code(command, MOST.command)]),
    ...named('File', path),
    ...(diff.length > 0
      ? [{ type: 'code', language: 'diff', text: diff.join('\n'), most: MOST.diff } as const]
      : []),
    ...(content === undefined ? [] : [code(content, MOST.content)]),
    ...whereItRuns(ask, folder),
    ...members('Arguments', otherArgs),
    ...members('Context', otherContext),
    ...attached(ask.attachments ?? []),
  ];
}

/** Several share one block, which can be cut. There a bar keeps a file's text from passing for another's name. */
function attached(files: Attachment[]): Part[] {
  const [only] = files;
  if (!only) return [];
  if (files.length === 1) {
    const why = whyOmitted(only);
    return [...named('Attached', only.path), ...(why ? caption(why) : [code(only.content!, MOST.content)])];
  }
  const texts = files.map(
    (file) =>
      `${textOf(line(file.path))}:\n${whyOmitted(file) ?? visible(file.content!).replace(/^/gm, '│ ')}`,
  );
  return [...caption('Attached:'), { type: 'code', text: texts.join('\n'), most: MOST.command }];
}

function notCovered(gate: Gate): Part[] {
  const text = textOf(line(uncoveredOf(gate)));
  if (text.length > INLINE_EFFECTS) return [...caption('Not covered:'), { type: 'quote', text }];
  return paragraph(text && words(faint('Not covered: '), text));
}

const isBar = ({ text }: { text: string }) => text.startsWith('│');

function questionRequest({ questions }: AskOf<'question'>): Part[] {
  const texts = questions.map(({ text, options = [], multiple }, index) =>
    [
      `${questions.length > 1 ? `Q${index + 1}. ` : ''}${visible(text)}${multiple ? ' (pick any)' : ''}`,
      ...options.map(
        ({ label, description }) => `• ${textOf(line(label, description && ` — ${description}`))}`,
      ),
    ].join('\n'),
  );
  const blocks = texts.length > MOST_QUESTION_BLOCKS ? [texts.join('\n\n')] : texts;
  return blocks.map((text) => ({ type: 'quote', text }));
}

function visualRequest({ captures, judge }: AskOf<'visual'>): Part[] {
  const captured = captures.map(({ label, before, after }) => {
    const sides = [before && 'before', after && 'after'].filter(Boolean).join(' and ');
    return `• ${textOf(line(label))}${sides && ` (${sides})`}`;
  });
  const verdict = !judge ? 'not run' : judge.verdict === 'pass' ? '🟢 PASS' : '🔴 FAIL';
  const reasons = judge?.reasons.map((reason) => `• ${reason}`) ?? [];
  return [
    ...paragraph(words('Judge: ', strong(verdict))),
    ...(reasons.length > 0 ? [quote(reasons.join('\n'), MOST.words)] : []),
    ...caption('Captured:'),
    { type: 'quote', text: captured.join('\n'), most: MOST.data },
  ];
}

function askRequest({ ask }: Gate): Part[] {
  switch (ask.kind) {
    case 'tool':
      return toolRequest(ask);
    case 'question':
      return questionRequest(ask);
    case 'visual':
      return visualRequest(ask);
    case 'model_change':
      return [...named('From', ask.from), ...named('To', ask.to), ...ownWords(ask.reason)];
    case 'plan':
      return [quote(ask.text)];
    case 'workflow':
      return [
        ...named('Workflow', ask.workflow),
        ...named('Step', ask.step),
        ...(ask.data === undefined ? [] : members('Data', ask.data)),
      ];
  }
}

const ownWords = (text: string | null | undefined): Part[] =>
  text?.trim() ? [...caption("In the agent's own words:"), quote(text, MOST.words)] : [];

export function requestParts(gate: Gate): Part[] {
  const { safetyHold, intent } = gate;
  return joinParagraphs([
    ...(safetyHold
      ? [...caption('Why its runner raised the hold:'), quote(safetyHold.reason, MOST.words)]
      : []),
    ...ownWords(intent),
    ...askRequest(gate),
    ...notCovered(gate),
  ]);
}

function joinParagraphs(parts: Part[]): Part[] {
  return parts.reduce<Part[]>((joined, part) => {
    const last = joined.at(-1);
    return last?.type === 'text' && part.type === 'text'
      ? joined.with(-1, { type: 'text', lines: [...last.lines, ...part.lines] })
      : [...joined, part];
  }, []);
}

/** What the agent asks, as the end of a sentence that starts with its name. */
export function whatIsAsked({ ask }: Gate): string {
  switch (ask.kind) {
    case 'tool': {
      const { command, edits, content } = toolParts(ask);
      // An MCP tool is named, so that it cannot pass for a built-in one by the names of its arguments.
      if (ask.server) return `asks to call ${brief(`${ask.server}/${ask.name}`, 50)}`;
      if (command !== undefined) return 'asks to run a command';
      if (edits.length > 0) return 'asks to edit a file';
      return content === undefined ? `asks to call ${brief(ask.name, 50)}` : 'asks to write a file';
    }
    case 'question':
      return ask.questions.length === 1 ? 'has a question' : `has ${count(ask.questions.length, 'question')}`;
    case 'visual':
      return 'asks for a visual sign-off';
    case 'model_change':
      return 'asks to continue on a weaker model';
    case 'plan':
      return 'asks you to review its plan';
    case 'workflow':
      return 'asks to pass a workflow step';
  }
}

export const taskLine = ({ title, key }: Gate['task']): Line =>
  words(faint('Task: '), brief(title || key, 100));
