import { isJsonObject, type Json, writeJson } from '@holdpoint/contracts/json';
import type { Style } from '../text/escape';
import { BAR, fieldOf, indented, quoted } from '../text/layout';
import { faint, type Line, line } from '../text/line';

/** Someone's text beside a name. It is always behind the bar, so our words and theirs never look alike. */
export const textField = (name: string, text: string | null | undefined, style?: Style): Line[] =>
  text ? fieldOf(name, quoted(text, style)) : [];

const isBranch = (value: Json) =>
  (Array.isArray(value) || isJsonObject(value)) && Object.keys(value).length > 0;

/** Any JSON value as an outline, whole. Strings keep their quotes, so `"5"` and `5` differ. */
export const outline = (value: Json): Line[] => rowsOf(value).map((row) => [BAR, ...row]);

function rowsOf(value: Json): Line[] {
  if (!isBranch(value))
    return typeof value === 'string' && value.includes('\n') ? quoted(value) : [line(writeJson(value))];
  const members: [string, Json][] = Array.isArray(value)
    ? value.map((item) => ['-', item])
    : Object.entries(value as Record<string, Json>).map(([key, member]) => [
        `${/^\w[\w.-]*$/.test(key) ? key : writeJson(key)}:`,
        member,
      ]);
  return members.flatMap(([key, member]) => {
    const rows = rowsOf(member);
    const isInline = !isBranch(member) && rows[0]?.[0] !== BAR;
    return isInline ? [line(faint(key), ' ', rows[0])] : [faint(key), ...indented(rows)];
  });
}
