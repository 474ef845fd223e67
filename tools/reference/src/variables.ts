import { z } from 'zod';

export interface Variable {
  name: string;
  description: string | undefined;
  isRequired: boolean;
  /** As it would be written in the environment. */
  fallback: string | undefined;
}

type Schema = z.core.$ZodType;

/** The variables of a settings schema, however it is refined, transformed or joined with another. */
export function variablesOf(schema: Schema): Variable[] {
  if (schema instanceof z.ZodPipe) return variablesOf(schema.in);
  if (schema instanceof z.ZodIntersection) return [schema.def.left, schema.def.right].flatMap(variablesOf);
  if (!(schema instanceof z.ZodObject)) throw new Error(`A ${schema._zod.def.type} cannot hold settings.`);
  return Object.entries<Schema>(schema.shape).map(([name, field]) => {
    const layers = layersOf(field);
    const fallback = layers.find((layer) => layer instanceof z.ZodDefault || layer instanceof z.ZodPrefault);
    return {
      name,
      description: layers.map((layer) => z.globalRegistry.get(layer)?.description).find(Boolean),
      isRequired: !z.safeParse(field, undefined).success,
      fallback: [fallback?.def.defaultValue].flat().join() || undefined,
    };
  });
}

/** From the outside in. */
function layersOf(schema: Schema): Schema[] {
  if (schema instanceof z.ZodPipe) return [schema, ...layersOf(schema.in)];
  const { innerType } = schema._zod.def as { innerType?: Schema };
  return [schema, ...(innerType ? layersOf(innerType) : [])];
}
