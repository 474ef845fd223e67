import { escapeJson } from '@holdpoint/console';
import { AgentPolicy } from '@holdpoint/contracts';
import { Document, visit } from 'yaml';

/** What a terminal would hide or act on, and what reading a file refuses as a likely accident. */
const NEEDS_ESCAPE = /(?! )[\p{C}\p{Z}\ufffd]/gu;

/** The parts that a file holds, with every key in one fixed order. */
export const partsOf = (policy: AgentPolicy): AgentPolicy => AgentPolicy.parse(policy);

/** YAML that is safe to show, and that reads back as the same policy. */
export function toYaml(policy: AgentPolicy): string {
  const document = new Document(partsOf(policy), { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      const text = String(node.value);
      if (escapeLine(text) !== text || /^\P{ASCII}/u.test(text)) node.type = 'QUOTE_DOUBLE';
    },
  });
  return escapeLines(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

export const toJson = (policy: AgentPolicy): string => `${escapeLine(JSON.stringify(partsOf(policy)))}\n`;

const escapeLines = (text: string) => text.split('\n').map(escapeLine).join('\n');

function escapeLine(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return escapeJson(text).replace(NEEDS_ESCAPE, (found) => found.split('').map(escape).join(''));
}
