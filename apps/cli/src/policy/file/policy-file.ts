import { type FieldError, pathText, PolicyChange, ProblemError, validate } from '@holdpoint/contracts';
import { changePolicy, checkPolicy, initialPolicy } from '@holdpoint/policy';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, visit } from 'yaml';
import type { CliError } from '../../frame';
import { faultsIn } from './fault';
import { parseDocument } from './syntax';
import { decode, readBytes } from './text';

/** Fields whose values are our own words, in which letter case carries no meaning. */
const KEYWORD_FIELDS = ['ruling', 'default', 'boundary', 'mode', 'ignoreDanger'];

export interface PolicyFile {
  name: string;
  change: PolicyChange;
  /** Points each error at its place in the file. */
  locate(errors: FieldError[]): CliError;
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  return parsePolicyFile(path === '-' ? 'standard input' : path, await readBytes(path));
}

/** Finds every fault that can be found without the server, or returns what the file says. */
export function parsePolicyFile(name: string, bytes: Uint8Array): PolicyFile {
  const text = decode(name, bytes);
  const document = parseDocument(name, text);
  const locate = (errors: FieldError[]) =>
    faultsIn(
      name,
      text,
      errors.map((error) => faultOf(document, error)),
    );
  const whole = (message: string) => locate([{ path: [], message }]);

  if (!isMap(document.contents))
    throw whole('must be a mapping with keys such as interactive and unattended');
  document.delete('$schema');
  if (document.contents.items.length === 0)
    throw whole('sets nothing; give it interactive, unattended or tools');
  const misplaced = ['default', 'rules'].find((key) => document.has(key));
  if (misplaced) throw locate([{ path: [misplaced], message: 'belongs under interactive or unattended' }]);
  lowerKeywords(document);

  let change: PolicyChange;
  try {
    change = validate(PolicyChange, document.toJS());
  } catch (error) {
    if (error instanceof ProblemError) throw locate(error.problem.errors ?? []);
    if (error instanceof ReferenceError) throw whole('repeats too much through aliases; write the rules out');
    throw error;
  }
  const errors = checkPolicy(changePolicy(initialPolicy(), change));
  if (errors.length > 0) throw locate(errors);
  return { name, change, locate };
}

function lowerKeywords(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      const isKeyword = KEYWORD_FIELDS.includes(String(key)) || (String(key) === 'tools' && isScalar(value));
      for (const item of isKeyword ? (isSeq(value) ? value.items : [value]) : []) {
        if (isScalar(item) && typeof item.value === 'string') item.value = item.value.toLowerCase();
      }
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
  const isKept = path.length > 1 && !document.has(path[0]);
  const isCut =
    isScalar(node) && node.type === 'PLAIN' && node.comment && message.startsWith('is not valid CEL');
  const subject = isKept
    ? `In the saved policy, which this file keeps, ${pathText(path)}`
    : pathText(path) || 'The file';
  const hint = isCut
    ? ' The # on this line starts a comment; if it is part of the condition, quote the whole value.'
    : '';
  return { offset, message: `${subject} ${message}.${hint}` };
}
