import { z } from 'zod';
import { addSchema } from './schema-surface';
import { Surface } from './surface';

function surfaceOf(direction, shape) {
  const surface = new Surface();
  addSchema(surface, 'it', z.object(shape), direction);
  return surface;
}

const breaks = (direction, before, after) =>
  surfaceOf(direction, after).breaks(Surface.parse(surfaceOf(direction, before).toString()));

const a = z.string();
const tagged = (...kinds) => z.union(kinds.map((kind) => z.object({ kind: z.literal(kind), a })));
const named = (shape) => z.object(shape).meta({ id: 'Named' });

it.each([
  ['a field is removed', 'output', { a }, {}, 'it.a: removed'],
  ['a field changes type', 'output', { a }, { a: z.number() }, 'it.a: now gives number'],
  ['an answer may be null', 'output', { a }, { a: a.nullable() }, 'it.a: now gives null'],
  ['an answer may lack a field', 'output', { a }, { a: a.optional() }, 'it.a: lost "always"'],
  [
    'a named schema loses a field',
    'output',
    { a: named({ a }) },
    { a: named({}) },
    'output Named.a: removed',
  ],
  [
    'an item loses a field',
    'output',
    { a: z.array(z.object({ a })) },
    { a: z.array(z.object({})) },
    'it.a[].a: removed',
  ],
  ['a request needs a new field', 'input', {}, { a }, 'it: now needs field a'],
  ['a request needs an old field', 'input', { a: a.optional() }, { a }, 'it: now needs field a'],
  ['a request may not be null', 'input', { a: a.nullable() }, { a }, 'it.a: lost "takes null"'],
  ['a limit appears', 'input', { a }, { a: a.max(5) }, 'it.a: now needs maxLength 5'],
  ['a maximum falls', 'input', { a: a.max(10) }, { a: a.max(9) }, 'it.a: now needs maxLength 9'],
  ['a minimum rises', 'input', { a: a.min(1) }, { a: a.min(2) }, 'it.a: now needs minLength 2'],
  ['a value goes', 'input', { a: z.enum(['x', 'y']) }, { a: z.enum(['x']) }, 'it.a: lost "value "y""'],
  ['a default changes', 'input', { a: a.default('x') }, { a: a.default('y') }, 'it.a: lost "default "x""'],
  ['a kind goes', 'input', { a: tagged('x', 'y', 'z') }, { a: tagged('x', 'y') }, 'it.a(kind=z): removed'],
])('it is a break when %s', (_, direction, before, after, fault) => {
  expect(breaks(direction, before, after)).toContain(fault);
});

it.each([
  ['an answer gains a field', 'output', {}, { a }],
  ['an answer is never null', 'output', { a: a.nullable() }, { a }],
  ['a request may have a new object with needs of its own', 'input', {}, { a: z.object({ a }).optional() }],
  ['a request may leave a field out', 'input', { a }, { a: a.optional() }],
  ['limits are loosened', 'input', { a: a.min(2).max(9) }, { a: a.min(1).max(10) }],
  ['a value is added', 'input', { a: z.enum(['x']) }, { a: z.enum(['x', 'y']) }],
  ['kinds are added and reordered', 'input', { a: tagged('x', 'y') }, { a: tagged('z', 'y', 'x') }],
])('it is no break when %s', (_, direction, before, after) => {
  expect(breaks(direction, before, after)).toEqual([]);
});
