// Adds and removes one member of a JSON text, and leaves every other byte alone. jsonc-parser's own `modify`
// reformats the lines around an edit, so that an undo would not give the file back.
import type { Node } from 'jsonc-parser';

const endOf = ({ offset, length }: Node) => offset + length;
const splice = (text: string, from: number, to: number, inserted = '') =>
  text.slice(0, from) + inserted + text.slice(to);

/** Appends to an array or, with a key, to an object. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lineStart = text.lastIndexOf('\n', container.offset) + 1;
  const outer = lineEnd + (/^[ \t]*/.exec(text.slice(lineStart))?.[0] ?? '');
  const json = (key === undefined ? '' : `${JSON.stringify(key)}: `) + JSON.stringify(value, null, step);
  const member = `\n${json}`.replaceAll('\n', outer + step);

  const last = container.children?.at(-1);
  if (last) return splice(text, endOf(last), endOf(last), `,${member}`);
  return splice(text, container.offset + 1, container.offset + 1, member + outer);
}

/** Removes an item of an array, or the property that a value belongs to. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const container = node.parent!;
  const siblings = container.children!;
  const index = siblings.indexOf(node);
  const [before, after] = [siblings[index - 1], siblings[index + 1]];

  const space = (from: number, to: number) => text.slice(from, to);
  if (before && space(endOf(before), node.offset).trim() === ',')
    return splice(text, endOf(before), endOf(node));
  const isAlone = (from: number, to: number) => /^\s*,?\s*$/.test(space(from, to));
  const [start, end] = [container.offset + 1, endOf(container) - 1];
  if (siblings.length === 1 && isAlone(start, node.offset) && isAlone(endOf(node), end))
    return splice(text, start, end);
  if (after && isAlone(endOf(node), after.offset)) return splice(text, node.offset, after.offset);

  // There are comments around it, and they stay. So does one of its two commas.
  const following = commaIn(text, endOf(node), after?.offset ?? end);
  if (following !== null) return splice(splice(text, following, following + 1), node.offset, endOf(node));
  const without = splice(text, node.offset, endOf(node));
  const preceding = before ? commaIn(text, endOf(before), node.offset) : null;
  return preceding === null ? without : splice(without, preceding, preceding + 1);
}

/** Between two members there is only white space, comments and at most one comma. */
function commaIn(text: string, from: number, to: number): number | null {
  const blanked = text
    .slice(from, to)
    .replace(/\/\/[^\r\n]*|\/\*[^]*?\*\//g, (each) => ' '.repeat(each.length));
  return blanked.includes(',') ? from + blanked.indexOf(',') : null;
}
