// Markdown as a tree of harmless elements. No part of a plan is dropped, and none becomes a link, an image or HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';

type Tag =
  | `h${3 | 4}`
  | 'p'
  | 'ul'
  | 'ol'
  | 'li'
  | 'blockquote'
  | 'pre'
  | 'code'
  | 'small'
  | 'strong'
  | 'em'
  | 'del'
  | 'hr'
  | 'br'
  | 'table'
  | 'tbody'
  | 'tr'
  | 'th'
  | 'td';
export type Node = string | { tag: Tag; children: Node[]; value?: number };

const element = (tag: Tag, ...children: Node[]): Node => ({ tag, children });
const nodesOf = (tokens: Token[] = []): Node[] =>
  (tokens as MarkedToken[]).flatMap((token, at) =>
    isMistaken(token, tokens[at - 1]?.raw, tokens[at + 1]?.raw) ? token.raw : nodeOf(token),
  );
const rowOf = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
  element('tr', ...cells.map(({ tokens }) => element(tag, ...nodesOf(tokens))));

/** Markdown takes the marks in `logs/*old*`, `2*3*4` and `__init__.py` for emphasis, and would drop them. */
function isMistaken({ type, raw }: Token, before = '', after = ''): boolean {
  if (type !== 'em' && type !== 'strong') return false;
  const isGlob = /^\*+[./]|\/\*+$/.test(raw);
  return isGlob || /[^\s("'“‘—]$/.test(before.slice(-1)) || /^(\.?\w|\/)/.test(after);
}

/** It keeps its own number, which Markdown would replace with a count. */
const itemOf = ({ raw, tokens }: Tokens.ListItem): Node => ({
  tag: 'li',
  children: nodesOf(tokens),
  value: Number.parseInt(raw, 10) || undefined,
});

function nodeOf(token: MarkedToken): Node | Node[] {
  switch (token.type) {
    case 'space':
      return [];
    case 'heading':
      return element(token.depth === 1 ? 'h3' : 'h4', ...nodesOf(token.tokens));
    case 'paragraph':
      return element('p', ...nodesOf(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
      return element(token.type, ...nodesOf(token.tokens));
    case 'list':
      return element(token.ordered ? 'ol' : 'ul', ...token.items.map(itemOf));
    case 'checkbox':
      return token.checked ? '[x] ' : '[ ] ';
    case 'table':
      return element(
        'table',
        element('tbody', rowOf('th', token.header), ...token.rows.map((row) => rowOf('td', row))),
      );
    case 'code':
      return element('pre', ...(token.lang ? [element('small', token.lang)] : []), token.text);
    case 'codespan':
      return element('code', token.text);
    case 'hr':
    case 'br':
      return element(token.type);
    case 'text':
      return token.tokens ? nodesOf(token.tokens) : token.raw;
    case 'def':
      return element('p', token.raw);
    case 'html':
      return token.block ? element('pre', token.raw.trimEnd()) : token.raw;
    default:
      // Links and images among them, so that where each one points is in plain view.
      return token.raw;
  }
}

export const textIn = (node: Node): string =>
  typeof node === 'string' ? node : node.children.map(textIn).join('');

const LIST_NUMBER = /^[ >*+-]{0,200}\d{1,9}[.)](?=\s)/gm;
const withoutMarkup = (text: string) => text.replace(/[\s*_`#>|:+=~\\-]/g, '');

function isInOrderIn(whole: string, part: string): boolean {
  let found = 0;
  for (let at = 0; at < whole.length; at++) if (whole[at] === part[found]) found++;
  return found === part.length;
}

const [MOST_DEPTH, MOST_COLUMNS] = [12, 8];

/** Deeper or wider, and its text could be pushed off a phone's screen. */
const fits = (node: Node, depth: number): boolean =>
  typeof node === 'string' ||
  (depth < MOST_DEPTH &&
    (node.tag !== 'tr' || node.children.length <= MOST_COLUMNS) &&
    node.children.every((child) => fits(child, depth + 1)));

/** Null where the tree would lose or hide some of the text, as Markdown does with a table's extra cells. */
export function treeOf(markdown: string): Node[] | null {
  try {
    const tree = nodesOf(new Lexer({ gfm: true }).lex(markdown));
    if (!tree.every((node) => fits(node, 0))) return null;
    const shown = withoutMarkup(tree.map(textIn).join(''));
    return isInOrderIn(shown, withoutMarkup(markdown.replace(LIST_NUMBER, ''))) ? tree : null;
  } catch {
    // Nested too deeply for the lexer.
    return null;
  }
}
