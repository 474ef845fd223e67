// Markdown as a tree of harmless elements. No part of a plan is dropped, and none becomes a link, an image or HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';

export type Tag =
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
export type Node = string | { tag: Tag; children: Node[]; start?: number };

const element = (tag: Tag, ...children: Node[]): Node => ({ tag, children });
const nodesOf = (tokens: Token[] = []): Node[] => (tokens as MarkedToken[]).flatMap(nodeOf);
const rowOf = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
  element('tr', ...cells.map(({ tokens }) => element(tag, ...nodesOf(tokens))));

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
    case 'list': {
      const children = token.items.map(({ tokens }) => element('li', ...nodesOf(tokens)));
      return token.ordered ? { tag: 'ol', children, start: Number(token.start) } : { tag: 'ul', children };
    }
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

/** Null where the tree would lose some of the text, as Markdown does with a table's extra cells. */
export function treeOf(markdown: string): Node[] | null {
  try {
    const tree = nodesOf(new Lexer({ gfm: true }).lex(markdown));
    const shown = withoutMarkup(tree.map(textIn).join(''));
    return isInOrderIn(shown, withoutMarkup(markdown.replace(LIST_NUMBER, ''))) ? tree : null;
  } catch {
    // Nested too deeply for the lexer.
    return null;
  }
}
