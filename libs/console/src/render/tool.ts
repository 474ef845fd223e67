// A tool call. Arguments that we know get a shape of their own, and all the others are listed, so none is hidden.
import type { AskOf, Attachment } from '@holdpoint/contracts';
import { isJsonObject, type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { diffLines } from 'diff/lib/diff/line.js';
import { field, fieldOf, quoted } from '../text/layout';
import { code, faint, type Line, line } from '../text/line';
import { outline, textField } from './value';
import { shellWords } from './words';

type Tool = AskOf<'tool'>;

const COMMAND_KEYS = ['command', 'cmd'];
const PATH_KEYS = ['file_path', 'path', 'filePath', 'notebook_path'];
const EDIT_KEYS = [
  ['old_string', 'new_string'],
  ['old_str', 'new_str'],
  ['oldText', 'newText'],
  ['oldString', 'newString'],
] as const;
/** Past these a diff costs too much to find, and the edit is shown as all out and all in. */
const DIFF_LIMITS = { maxEditLength: 1000, timeout: 500 };

const OMISSIONS: Record<NonNullable<Attachment['omitted']>, string> = {
  outside: 'it is outside the project, or its runner may not read it',
  credential: 'it may hold credentials',
  too_large: 'it is too large',
  binary: 'it is not text',
  missing: 'it does not exist',
};

/** Our words in the place of an attachment's content. Null where there is some to show. */
export function whyOmitted({ omitted, content }: Attachment): string | null {
  if (!omitted) return content ? null : 'It is empty.';
  return `Not shown, because ${OMISSIONS[omitted]}. Only its digest is bound to an approval.`;
}

const toolName = ({ server, name }: Tool) => (server ? `${server}/${name}` : name);
const without = (object: JsonObject, keys: readonly (string | undefined)[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
const listed = (name: string, object: JsonObject) =>
  Object.keys(object).length > 0 ? fieldOf(name, outline(object)) : [];

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function commandOf(value: Json | undefined): string | undefined {
  const isList = Array.isArray(value) && value.length > 0 && value.every((word) => typeof word === 'string');
  return isList ? shellWords(value) : textOf(value);
}

function find(args: JsonObject, keys: string[], read: typeof textOf): { key?: string; text?: string } {
  const key = keys.find((each) => read(args[each]) !== undefined);
  return key === undefined ? {} : { key, text: read(args[key]) };
}

function editIn(value: Json): { keys: readonly string[]; lines: Line[] } | null {
  if (!isJsonObject(value)) return null;
  for (const keys of EDIT_KEYS) {
    const [before, after] = [value[keys[0]], value[keys[1]]];
    if (typeof before === 'string' && typeof after === 'string' && (before || after)) {
      return { keys, lines: diffOf(before, after) };
    }
  }
  return null;
}

function diffOf(before: string, after: string): Line[] {
  // A line end on both sides keeps an unchanged last line from showing as changed.
  const [old, next] = [before && `${before}\n`, after && `${after}\n`];
  const changes = diffLines(old, next, DIFF_LIMITS) ?? [
    { value: old, added: false, removed: true },
    { value: next, added: true, removed: false },
  ];
  return changes
    .filter(({ value }) => value)
    .flatMap(({ value, added, removed }) => {
      const [sign, style] = added ? (['+ ', 'good'] as const) : removed ? (['- ', 'bad'] as const) : ['  '];
      return quoted(value.slice(0, -1), style).map((row) =>
        row.toSpliced(1, 0, { text: sign, style, continuation: sign }),
      );
    });
}

function editsIn(args: JsonObject): { keys: readonly string[]; lines: Line[] } {
  const single = editIn(args);
  if (single) return { keys: single.keys, lines: fieldOf('Edit', single.lines) };
  const { edits } = args;
  if (!Array.isArray(edits) || edits.length === 0) return { keys: [], lines: [] };
  const lines = edits.flatMap((item, index) => {
    const edit = editIn(item);
    const rest = edit && isJsonObject(item) ? listed('', without(item, edit.keys)) : [];
    return [...fieldOf(`Edit ${index + 1}`, edit?.lines ?? outline(item)), ...rest];
  });
  return { keys: ['edits'], lines };
}

/** The arguments that have a shape of their own, and all the others. */
export function toolParts({ args, context = {} }: Tool) {
  const command = find(args, COMMAND_KEYS, commandOf);
  const path = find(args, PATH_KEYS, textOf);
  const folder = find(context, ['cwd'], textOf);
  const content = find(args, path.key ? ['content', 'file_text'] : [], textOf);
  const edits = editsIn(args);
  // Those that only spell out their defaults.
  const implied = [
    context.root === context.cwd ? 'root' : undefined,
    context.project === (context.root ?? context.cwd) ? 'project' : undefined,
  ];
  return {
    command: command.text,
    folder: folder.text,
    path: path.text,
    content: content.text,
    edits: edits.lines,
    otherArgs: without(args, [command.key, path.key, content.key, ...edits.keys]),
    otherContext: without(context, [folder.key, ...implied]),
  };
}

export function toolLines(ask: Tool): Line[] {
  const { command, folder, path, content, edits, otherArgs, otherContext } = toolParts(ask);
  return [
    ...fieldOf('Tool', [line(code(ask.name), ask.server && faint(` of the MCP server ${ask.server}`))]),
    ...textField('Command', command, 'code'),
    ...textField('Folder', folder),
    ...textField('Path', path, 'code'),
    ...edits,
    ...textField('Content', content),
    ...listed('Arguments', otherArgs),
    ...listed('Context', otherContext),
    ...(ask.attachments ?? []).flatMap((file) => [
      ...textField('Attached', file.path, 'code'),
      ...field('', whyOmitted(file)),
      ...textField('', file.content),
    ]),
  ];
}

/** One line, for a list. It says when there is more to the call than it shows. */
export function toolSummary(ask: Tool): Line {
  const command = find(ask.args, COMMAND_KEYS, commandOf);
  const { key, text } = command.key ? command : find(ask.args, PATH_KEYS, textOf);
  const others = key ? Object.keys(ask.args).length - 1 : 0;
  return line(
    faint(`${toolName(ask)}: `),
    text ?? writeJson(ask.args),
    others > 0 && faint(` (+${others} more)`),
  );
}
