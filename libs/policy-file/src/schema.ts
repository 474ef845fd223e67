import { PolicyChange } from '@holdpoint/contracts';
import { z } from 'zod';

const PolicyFile = z.strictObject({ $schema: z.string().optional(), ...PolicyChange.shape }).meta({
  title: 'Holdpoint policy',
  description: "An agent's policy. A part that is given replaces the saved one whole; one left out is kept.",
});

/** In draft 7, which editors support best. */
export function policySchema(): unknown {
  return withoutNulls(z.toJSONSchema(PolicyFile, { io: 'input', target: 'draft-7', unrepresentable: 'any' }));
}

/** The API takes null for "absent". In a file it is a value that someone forgot to write, and is refused. */
function withoutNulls(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutNulls);
  if (typeof schema !== 'object' || schema === null) return schema;
  const { anyOf, ...rest } = schema as { anyOf?: { type?: string }[] };
  if (anyOf?.length === 2 && anyOf[1]?.type === 'null') return withoutNulls({ ...anyOf[0], ...rest });
  return Object.fromEntries(
    Object.entries(schema).map(([key, value]: [string, unknown]) => [
      key,
      key === 'type' && Array.isArray(value) ? value.find((type) => type !== 'null') : withoutNulls(value),
    ]),
  );
}
