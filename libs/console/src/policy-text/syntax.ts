// Parses YAML or JSON, and refuses whatever YAML would quietly read as something that was not meant.
import {
  type Document,
  isAlias,
  isPair,
  isScalar,
  type Node,
  parseAllDocuments,
  type Scalar,
  visit,
  type YAMLError,
} from 'yaml';
import { type Fault, faultsIn } from './fault';

const JSON_TOKEN = /"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?|(?:\/\/|#)[^\n]*|\/\*[^]*?(?:\*\/|$)|\t/g;
const CEL_TEXT_OR_COMMENT = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|\/\/[^\n]*/g;
const LOOKALIKE = /(?! )[\p{Zs}\p{Zl}\p{Zp}\p{Cf}]/u;
const CURLY_QUOTE = /^[\u2018-\u201f\u00ab\u00bb]/;
const LISTS = ['rules', 'people', 'groups', 'members', 'masking', 'webhooks'];
const QUOTE_IT = 'Put the whole value in quotes.';
const NO_TABS = 'YAML cannot be indented with tabs. Use spaces.';

const SYNTAX_ERRORS: Partial<Record<YAMLError['code'], string>> = {
  DUPLICATE_KEY: 'This key is repeated. Keep one, or start a new item with "-".',
  TAB_AS_INDENT: NO_TABS,
  BAD_ALIAS: `YAML reads a leading * or & as a reference. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY:
    'Either the next line is indented too far, or this value holds ": " and needs quotes.',
  RESOURCE_EXHAUSTION: 'This is nested too deeply.',
};

/** `starter` is the command that prints such a file. */
export function parseDocument(name: string, text: string, starter: string): Document {
  const isJson =
    /\.jsonc?$/i.test(name) || (!/\.ya?ml$/i.test(name) && /^\s*(?:\/[/*]|\{\s*["/])/.test(text));
  // JSON is YAML, so one parser gives both their positions.
  const source = isJson ? withoutComments(text) : text;
  const [document, second] = parseAllDocuments(source, {
    schema: isJson ? 'json' : 'core',
    merge: !isJson,
    prettyErrors: false,
    logLevel: 'silent',
  }).filter(({ contents, errors }) => errors.length > 0 || !(isScalar(contents) && contents.source === ''));

  const refuse = (offset: number, message: string) => faultsIn(name, text, [{ offset, message }]);
  const fence = text.search(/^```/m);
  if (fence !== -1)
    throw refuse(fence, 'This is a Markdown code fence. Remove it, and the one that closes it.');
  if (!document) throw refuse(0, `The file is empty. \`${starter}\` prints one to start from.`);
  if (second) throw refuse(second.range[0], 'A second document starts here. Keep one in a file.');

  const { misread, empty } = suspectValues(document, source);
  // After one syntax error the parser is guessing, and a look-alike character is the likelier cause of it.
  const syntax = document.errors.slice(0, 1).map((error) => syntaxFault(error, isJson));
  const [first] = [...misread, ...syntax].sort((a, b) => lineStart(source, a) - lineStart(source, b));
  if (first) throw faultsIn(name, text, syntax.length > 0 ? [first] : misread);
  if (empty.length > 0) throw faultsIn(name, text, empty);
  return document;
}

const lineStart = (source: string, { offset }: Fault) => source.lastIndexOf('\n', offset);

/** Comments and tabs become spaces, which keeps every position. An unclosed comment stays, and so is an error. */
function withoutComments(json: string): string {
  const stays = (token: string) => /^["']/.test(token) || (token.startsWith('/*') && !token.endsWith('*/'));
  return json.replace(JSON_TOKEN, (token) => (stays(token) ? token : token.replace(/[^\n]/g, ' ')));
}

function syntaxFault({ code, message, pos: [offset] }: YAMLError, isJson: boolean): Fault {
  if (isJson) {
    const why =
      code === 'TAG_RESOLVE_FAILED' ? 'text goes in double quotes, with a comma between values' : message;
    return {
      offset,
      message:
        code === 'DUPLICATE_KEY' ? 'This key is repeated. Keep one.' : `This is not valid JSON: ${why}.`,
    };
  }
  const remedy =
    'Check the indentation, and quote the whole of a value that starts with a quote or a symbol.';
  return { offset, message: SYNTAX_ERRORS[code] ?? `This is not valid YAML: ${message}. ${remedy}` };
}

function suspectValues(document: Document, source: string): { misread: Fault[]; empty: Fault[] } {
  const [misread, empty]: [Fault[], Fault[]] = [[], []];
  visit(document, {
    Node(role, node, ancestors) {
      const parent = ancestors.at(-1);
      const field = role === 'value' && isPair(parent) ? String(parent.key) : '';
      const isCircular = isAlias(node) && ancestors.some((outer) => outer === node.resolve(document));
      if (isCircular)
        misread.push({ offset: startOf(node), message: 'This refers to what it is part of. Write it out.' });
      const fault =
        markupFault(node, document, source) ?? (isScalar(node) && scalarFault(node, field, source));
      if (fault) misread.push(fault);
      else if (isScalar(node) && node.value === null) empty.push(noValue(node, field));
    },
    Pair(_, { key, value }) {
      if (value === null && isScalar(key)) empty.push(noValue(key, String(key)));
    },
  });
  return { misread, empty };
}

const startOf = (node: Node) => node.range?.[0] ?? 0;

function noValue(node: Node, field: string): Fault {
  const remedy = LISTS.includes(field) ? 'Write [] for none.' : 'Give it one, or remove it.';
  return { offset: startOf(node), message: `${field || 'This item'} has no value. ${remedy}` };
}

function markupFault(node: Node, document: Document, source: string): Fault | null {
  const offset = startOf(node);
  if (isAlias(node))
    return node.resolve(document)
      ? null
      : { offset, message: `YAML reads a leading * as a reference. ${QUOTE_IT}` };
  if (node.tag === undefined) return null;
  const line = source.lastIndexOf('\n', source.lastIndexOf('!', offset));
  return {
    offset: source.indexOf('!', line),
    message: `YAML reads a leading ! as a tag, and drops it. ${QUOTE_IT}`,
  };
}

function foldsIntoComment(condition: string, written: string): boolean {
  const comments = condition.match(CEL_TEXT_OR_COMMENT)?.filter((token) => token.startsWith('//')) ?? [];
  return written.includes('\n') && comments.some((comment) => !written.includes(comment.trimEnd()));
}

function scalarFault(node: Scalar, field: string, source: string): Fault | null {
  const offset = startOf(node);
  const written = source.slice(offset, node.range?.[1]);
  const isPlain = node.type === 'PLAIN';
  const isProse = field === 'description' || field === 'when';
  if (
    isPlain &&
    (isProse || field === 'pattern') &&
    written &&
    /^ +#\S/.test(source.slice(offset + written.length, node.range?.[2]))
  )
    return {
      offset,
      message: `The # on this line cuts ${field} short. ${QUOTE_IT} For a comment, put a space after the #.`,
    };
  if (field === 'description') return null;
  if (field === 'when' && foldsIntoComment(String(node.value), written))
    return {
      offset,
      message:
        'YAML joins these lines, so the // comment would swallow the next one. Write "when: |" above them, or remove the comment.',
    };

  const lookalike = LOOKALIKE.exec(written);
  if (lookalike) {
    const code = lookalike[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    const what = /\p{Z}/u.test(lookalike[0])
      ? 'a non-breaking or other special space'
      : 'an invisible character';
    return {
      offset: offset + lookalike.index,
      message: `This is ${what} (U+${code}). Delete it, or type a plain space.`,
    };
  }
  if (isPlain && CURLY_QUOTE.test(written))
    return { offset, message: 'This is a curly quote. Type a straight one.' };
  const tab = isPlain && !isProse ? written.search(/(?<=\n)\t/) : -1;
  if (tab !== -1) return { offset: offset + tab, message: NO_TABS };
  if (isPlain && !isProse && written.includes('\n') && !written.includes(':'))
    return {
      offset,
      message: 'This value runs on into the next line. Check the indentation and commas there.',
    };
  return null;
}
