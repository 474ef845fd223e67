import { Document, visit } from 'yaml';
import { escapeJson } from '../text/escape';

/** What a terminal would hide or act on, and what reading a file refuses as a likely accident. */
const NEEDS_ESCAPE = /(?! )[\p{C}\p{Z}\ufffd]/gu;

/** YAML that is safe to show, and that reads back as the same policy. */
export function printYaml(policy: object): string {
  const document = new Document(policy, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      const text = String(node.value);
      if (escapeLine(text) !== text || /^\P{ASCII}/u.test(text)) node.type = 'QUOTE_DOUBLE';
    },
  });
  const yaml = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
  return yaml.split('\n').map(escapeLine).join('\n');
}

export function escapeLine(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return escapeJson(text).replace(NEEDS_ESCAPE, (found) => found.split('').map(escape).join(''));
}
