// Bash evaluates a value in arithmetic as an expression, and so runs any `a[$(…)]` in it. Only numbers are safe there.
import { NUMBER_PRINTERS, NUMBER_VARIABLES } from '../tables/variables';
import { literal } from './command';
import type { Walk } from './walk';
import { assign, valuesOfVariable } from './variables';

const ASSIGNED = /\b([a-z_]\w{0,64}) ?=(?!=)/gi;
const COUNT = /\$\{#\w{1,64}(?:\[[@*]\])?\}|\$[?#$]/g;
const VARIABLE = /\$\{(\w{1,64})(?::-\d{1,20})?\}|\$(\w{1,64})|\b([a-z_]\w{0,64})/gi;
/** `a$n` names a variable that the text does not show. */
const BUILT_NAME = /(?<![$\w])[a-z_]\w{0,64}\$/i;

/** Whether a substitution is one plain pipeline that ends in a count. */
export function printsNumber(body: string): boolean {
  const last = body.slice(body.lastIndexOf('|') + 1).trim();
  return !/[;&\n#`\\()]|\|\|/.test(body) && NUMBER_PRINTERS.some((printer) => printer.test(last));
}

export function checkArithmetic(text: string, walk: Walk): void {
  walk.budget.spend(1, text.length);
  const expression = text
    .replace(/^"([^"]{0,200}|\$\([^()]{1,500}\))"$/, '$1')
    .replace(/\$\(([^()]{1,500})\)/g, (whole, body: string) => (printsNumber(body) ? '$#' : whole));
  for (const [, name = ''] of expression.matchAll(ASSIGNED))
    assign(name, [{ ...literal('0'), numeric: true }], 'shell', text, walk);

  const rest = expression.replace(COUNT, ' ').replace(VARIABLE, (whole, ...names: (string | undefined)[]) => {
    const name = names[0] ?? names[1] ?? names[2] ?? '';
    return holdsNumber(name, walk) ? ' ' : `$${whole}`;
  });
  if (BUILT_NAME.test(expression) || /[^\d\s()+*/%<>=!&|^~?:,;@-]/.test(rest)) walk.actsUnseen();
}

function holdsNumber(name: string, walk: Walk): boolean {
  const values = valuesOfVariable(name, walk);
  return values.length > 0 ? values.every(({ numeric }) => numeric) : NUMBER_VARIABLES.has(name);
}
