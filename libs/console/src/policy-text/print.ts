import { Document, isScalar, visit } from 'yaml';
import { escapeJson, unitEscapes } from '../text/escape';

/** What a terminal would hide or act on, and what reading a file refuses as a likely accident. */
const NEEDS_ESCAPE = /(?! )[\p{C}\p{Z}\ufffd]/gu;
const FEW = 6;

/** YAML that is safe to show, and that reads back as the same policy. `shortLists` puts a few names on one line. */
export function printYaml(policy: object, { shortLists = false } = {}): string {
  const document = new Document(policy, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, node) {
      if (shortLists && node.items.length <= FEW && node.items.every(isScalar)) node.flow = true;
    },
    Scalar(_, node) {
      const text = String(node.value);
      if (escapeLine(text) !== text || /^\P{ASCII}/u.test(text)) node.type = 'QUOTE_DOUBLE';
    },
  });
  const yaml = document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false });
  return yaml.split('\n').map(escapeLine).join('\n');
}

export const escapeLine = (text: string): string => escapeJson(text).replace(NEEDS_ESCAPE, unitEscapes);
