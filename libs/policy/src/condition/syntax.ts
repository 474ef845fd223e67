// Reads a condition, and refuses the mistakes that would otherwise show only when a call meets it.
import { type CelEnv, parse } from '@bufbuild/cel';
import { patternSize } from './patterns';
import { offsetMs, readsClock } from './time';
import { CHOICES, ITEM_CHOICES, VARIABLES } from './variables';

export type Expr = ReturnType<typeof parse>['expr'];
type CallExpr = Extract<Expr['exprKind'], { case: 'callExpr' }>['value'];

/** Its message continues a sentence that the path of the `when` starts. */
export class ConditionMistake extends Error {}

const TYPE_NAMES = ['bool', 'bytes', 'double', 'int', 'list', 'map', 'null_type', 'string', 'type', 'uint'];
const MAX_PATTERN_SIZE = 2000;

export function readCondition(source: string, env: CelEnv): Expr {
  const expr = parseOrExplain(source);
  check(expr, new Set(), env);
  const { exprKind: root } = expr;
  const isLiteral = root.case === 'constExpr' && root.value.constantKind.case !== 'boolValue';
  if (isLiteral)
    throw new ConditionMistake('is a plain value, the same for every call; look for extra quotes round it');
  return expr;
}

export function childrenOf({ exprKind: node }: Expr): Expr[] {
  const present = (...all: (Expr | undefined)[]) => all.filter((each) => each !== undefined);
  switch (node.case) {
    case 'selectExpr':
      return present(node.value.operand);
    case 'callExpr':
      return present(node.value.target, ...node.value.args);
    case 'listExpr':
      return node.value.elements;
    case 'structExpr':
      return node.value.entries.flatMap(({ keyKind, value }) =>
        present(keyKind.case === 'mapKey' ? keyKind.value : undefined, value),
      );
    case 'comprehensionExpr': {
      const { iterRange, accuInit, loopCondition, loopStep, result } = node.value;
      return present(iterRange, accuInit, loopCondition, loopStep, result);
    }
    default:
      return [];
  }
}

function parseOrExplain(source: string): Expr {
  try {
    // The parser wants a line end after a closing comment.
    return parse(`${source}\n`).expr;
  } catch (error) {
    const offset = (error as { location?: { start: { offset: number } } }).location?.start.offset;
    const place = offset === undefined ? '' : ` from character ${offset + 1} on`;
    throw new ConditionMistake(`is not valid CEL${place}; ${hintFor(source, offset ?? 0)}`);
  }
}

function hintFor(source: string, offset: number): string {
  const rest = source.slice(offset).trimStart();
  if (/[\u2018\u2019\u201c\u201d]/.test(source)) return 'replace its curly quotes with straight ones';
  if (/[\u00a0\u202f]/.test(source)) return 'replace its non-breaking space with a plain one';
  if (/^=(?!=)/.test(rest)) return 'compare with ==';
  if (/^(?:and|or|not)\b/i.test(rest)) return 'write && for and, || for or, and ! for not';
  return 'look for an unclosed quote or bracket, or a missing operand';
}

function check(expr: Expr, locals: ReadonlySet<string>, env: CelEnv): void {
  const { exprKind: node } = expr;
  if (node.case === 'identExpr' && !locals.has(node.value.name)) checkVariable(node.value.name);
  if (node.case === 'structExpr' && node.value.messageName)
    throw new ConditionMistake('names an unknown type');
  if (node.case === 'selectExpr') {
    const owner = nameOf(node.value.operand, locals);
    const fields = fieldsOf(owner);
    if (owner === 'now')
      throw new ConditionMistake(
        "reads a field of now; call a function, such as now.getHours('Europe/Berlin')",
      );
    if (fields && !fields.includes(node.value.field))
      throw new ConditionMistake(
        `reads ${owner}.${node.value.field}, but ${owner} has only ${fields.join(', ')}`,
      );
  }
  if (node.case === 'callExpr') {
    checkFunction(node.value, env);
    checkComparison(node.value, locals);
    checkMembership(node.value, locals);
  }
  const loop = node.case === 'comprehensionExpr' ? node.value : undefined;
  const inner = loop ? new Set([...locals, loop.iterVar, loop.accuVar]) : locals;
  for (const child of childrenOf(expr)) check(child, child === loop?.iterRange ? locals : inner, env);
}

function checkVariable(name: string): void {
  if (Object.hasOwn(VARIABLES, name) || TYPE_NAMES.includes(name)) return;
  const known = Object.keys(VARIABLES).join(', ');
  throw new ConditionMistake(
    `names the unknown variable ${name}; put text in quotes, or use one of ${known}`,
  );
}

function checkFunction({ function: name, target, args }: CallExpr, env: CelEnv): void {
  if (!/^\w+$/.test(name) || name === '_') return;
  const overloads = [...(env.funcs.find(name) ?? [])];
  if (overloads.length === 0) throw new ConditionMistake(`calls the unknown function ${name}`);
  if (!overloads.some((each) => !each.target === !target && each.arguments.length === args.length)) {
    const forms = overloads.map((each) => each.id).slice(0, 3);
    throw new ConditionMistake(`calls ${name} in a form that it does not have; use ${forms.join(' or ')}`);
  }
  if (name === 'matches') checkPattern(textOf(args[0]));
  if (readsClock(name)) checkZone(textOf(args[0]));
}

function checkZone(zone = 'UTC'): void {
  try {
    offsetMs(zone, 0);
  } catch {
    throw new ConditionMistake("names an unknown time zone; write one such as 'Europe/Berlin' or '+01:00'");
  }
}

function checkPattern(pattern: string | undefined): void {
  if (pattern === undefined) throw new ConditionMistake('must give matches its pattern as quoted text');
  let size: number;
  try {
    size = patternSize(pattern);
  } catch {
    throw new ConditionMistake(
      'has a pattern that is not valid RE2, which has no look-around or back-references',
    );
  }
  if (size > MAX_PATTERN_SIZE) throw new ConditionMistake('has a pattern that is too big; repeat less in it');
}

/** CEL compares anything with anything, so these would be false for ever, and a `deny` would never bite. */
function checkComparison({ function: operator, args }: CallExpr, locals: ReadonlySet<string>): void {
  const name = args.map((each) => nameOf(each, locals)).find(Boolean) ?? '';
  if (!(name === 'now' ? /^_[<>=!]=?_$/ : /^_[=!]=_$/).test(operator)) return;
  const text = args.map(textOf).find((each) => each !== undefined);
  if (text === undefined) return;
  const [field] = fieldsOf(name) ?? [];
  if (name === 'now')
    throw new ConditionMistake("compares now with text; use timestamp('2026-01-31T09:00:00Z')");
  if (field)
    throw new ConditionMistake(`compares all of ${name} with text; use a field, such as ${name}.${field}`);
  if (ITEM_CHOICES.has(name))
    throw new ConditionMistake(`compares the list ${name} with text; write 'VALUE' in ${name}`);
  checkChoice(name, CHOICES, text);
}

function checkMembership(
  { function: operator, args: [item, list] }: CallExpr,
  locals: ReadonlySet<string>,
): void {
  if (operator !== '@in') return;
  checkChoice(nameOf(list, locals), ITEM_CHOICES, textOf(item));
  for (const each of list?.exprKind.case === 'listExpr' ? list.exprKind.value.elements : [])
    checkChoice(nameOf(item, locals), CHOICES, textOf(each));
}

function checkChoice(name: string, table: typeof CHOICES, text: string | undefined): void {
  const choices = table.get(name);
  if (!choices || text === undefined || choices.includes(text)) return;
  const listed = choices.map((choice) => choice || "''").join(', ');
  throw new ConditionMistake(`compares ${name} with a value that it never has; use ${listed}`);
}

const fieldsOf = (name: string) => (Object.hasOwn(VARIABLES, name) ? VARIABLES[name]?.fields : undefined);

/** Such as `risk.level`. Empty for anything but a variable or a field of one. */
function nameOf(expr: Expr | undefined, locals: ReadonlySet<string>): string {
  const node = expr?.exprKind;
  if (node?.case === 'identExpr') return locals.has(node.value.name) ? '' : node.value.name;
  if (node?.case !== 'selectExpr') return '';
  const owner = nameOf(node.value.operand, locals);
  return owner && `${owner}.${node.value.field}`;
}

function textOf(expr: Expr | undefined): string | undefined {
  const constant = expr?.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? constant.value : undefined;
}
