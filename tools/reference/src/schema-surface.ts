import { z } from 'zod';
import type { Surface } from './surface';

type Schema = z.core.JSONSchema.BaseSchema;
/** A caller sends the one and reads the other. */
export type Direction = 'input' | 'output';

const LIMITS = [
  'minLength',
  'maxLength',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'minItems',
  'maxItems',
  'maxProperties',
  'pattern',
] as const;

/** Adds each field of the schema. A named schema is listed once for each direction, under its name. */
export function addSchema(surface: Surface, thing: string, schema: z.ZodType, direction: Direction): void {
  const { $defs = {}, properties = {} } = z.toJSONSchema(z.object({ schema }), {
    io: direction,
    unrepresentable: 'any',
  });
  const isInput = direction === 'input';
  const verb = isInput ? 'takes' : 'gives';

  const walk = (at: string, node: Schema | boolean | undefined): void => {
    if (typeof node !== 'object') return;
    if (node.$ref) return surface.add(at, `${verb} ${node.$ref.split('/').at(-1)}`);
    const variants = node.anyOf ?? node.oneOf ?? node.allOf;
    if (variants) {
      surface.add(at);
      return variants.forEach((variant) => walk(at + tagOf(variant), variant));
    }
    const values = node.enum ?? (node.const === undefined ? [] : [node.const]);
    surface.add(at, ...[node.type ?? 'anything'].flat().map((type) => `${verb} ${type}`));
    surface.add(at, ...values.map((value) => `value ${JSON.stringify(value)}`));
    if (isInput) {
      surface.add(at, values.length > 0 && 'needs a listed value');
      surface.add(at, node.default !== undefined && `default ${JSON.stringify(node.default)}`);
      surface.add(at, ...LIMITS.map((limit) => limit in node && `needs ${limit} ${String(node[limit])}`));
      surface.add(at, ...(node.required ?? []).map((name) => `needs field ${name}`));
    }
    for (const [name, field] of Object.entries(node.properties ?? {})) {
      walk(`${at}.${name}`, field);
      surface.add(`${at}.${name}`, !isInput && node.required?.includes(name) && 'always');
    }
    for (const item of [node.items ?? [], node.prefixItems ?? []].flat()) walk(`${at}[]`, item);
    walk(`${at}.*`, node.additionalProperties);
  };

  walk(thing, properties.schema);
  for (const [name, definition] of Object.entries($defs)) walk(`${direction} ${name}`, definition);
}

/** Tells the members of a tagged union apart, whatever their order. */
function tagOf({ properties = {} }: Schema): string {
  for (const [name, field] of Object.entries(properties))
    if (typeof field === 'object' && field.const !== undefined) return `(${name}=${String(field.const)})`;
  return '';
}
