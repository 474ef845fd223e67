import type { FieldError } from '@holdpoint/contracts';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import { faultsIn, type PolicyTextError } from './fault';
import { parseDocument } from './syntax';

/** Fields whose values are our own words, in which letter case carries no meaning. */
const KEYWORD_FIELDS = ['ruling', 'default', 'boundary', 'mode', 'ignoreDanger', 'roles', 'preset'];
/** Those that are a list of names, or the word `all`. */
const LIST_OR_ALL = ['tools', 'agents'];

interface PolicyText {
  /** What the text says. Its shape is still to be checked. */
  value: unknown;
  /** Points each error at its place in the text. */
  locate: (errors: FieldError[]) => PolicyTextError;
}

/** What a kind of file is called, and which keys show that it is another. */
interface Kind {
  starter: string;
  keys: string;
  misplaced: Record<string, string>;
}

const UNDER_A_PART = 'belongs under interactive or unattended';
const OF_A_WORKSPACE = "belongs in a workspace's file, which `holdpoint apply` takes";
const POLICY: Kind = {
  starter: 'holdpoint policy get',
  keys: 'interactive, unattended or tools',
  misplaced: { people: OF_A_WORKSPACE, agents: OF_A_WORKSPACE, default: UNDER_A_PART, rules: UNDER_A_PART },
};

const OF_AN_AGENT = "belongs under an agent's policy. For one agent's file, use `holdpoint policy apply`";
const CONFIG: Kind = {
  starter: 'holdpoint export',
  keys: 'people, groups, rules, agents, masking or webhooks',
  misplaced: { interactive: OF_AN_AGENT, unattended: OF_AN_AGENT },
};

export const readPolicyText = (name: string, text: string): PolicyText => readText(POLICY, name, text);
export const readConfigText = (name: string, text: string): PolicyText => readText(CONFIG, name, text);

/** From YAML or JSON. Throws a `PolicyTextError` where the text would be misread. */
function readText(kind: Kind, name: string, text: string): PolicyText {
  const document = parseDocument(name, text, kind.starter);
  const locate = (errors: FieldError[]) => {
    const faults = errors.map((error) => faultOf(document, error));
    return faultsIn(name, text, faults);
  };
  const whole = (message: string) => locate([{ path: [], message }]);

  if (!isMap(document.contents)) throw whole(`must be a mapping with keys such as ${kind.keys}`);
  document.delete('$schema');
  if (document.contents.items.length === 0) throw whole(`sets nothing; give it ${kind.keys}`);
  for (const [key, message] of Object.entries(kind.misplaced))
    if (document.has(key)) throw locate([{ path: [key], message }]);
  lowerKeywords(document);

  try {
    return { value: document.toJS(), locate };
  } catch (error) {
    if (error instanceof ReferenceError) throw whole('repeats too much through aliases; write the rules out');
    if (/^Merge sources/.test((error as Error).message)) throw whole('has a << whose value is no mapping');
    throw error;
  }
}

function lowerKeywords(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      // A label may have any name, and its value is the user's.
      if (String(key) === 'labels') return visit.SKIP;
      const isKeyword =
        KEYWORD_FIELDS.includes(String(key)) || (LIST_OR_ALL.includes(String(key)) && isScalar(value));
      for (const item of isKeyword ? (isSeq(value) ? value.items : [value]) : []) {
        if (isScalar(item) && typeof item.value === 'string') item.value = item.value.toLowerCase();
      }
      return undefined;
    },
  });
}

/** At the field's key, or at the nearest thing around it that the file has. */
function faultOf(document: Document, { path, message }: FieldError) {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    const item: unknown = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    const place = pair?.key ?? item;
    if (isNode(place)) offset = place.range?.[0] ?? offset;
    node = pair?.value ?? item;
  }
  const isInherited = path.length > 1 && !document.has(path[0]);
  const isCut =
    isScalar(node) && node.type === 'PLAIN' && node.comment && message.startsWith('is not valid CEL');
  const field = path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('')
    .replace(/^\./, '');
  const subject = isInherited ? `In the saved policy, which this file keeps, ${field}` : field || 'The file';
  const hint = isCut
    ? ' The # on this line starts a comment; if it is part of the condition, quote the whole value.'
    : '';
  return { offset, message: `${subject} ${message}.${hint}` };
}
