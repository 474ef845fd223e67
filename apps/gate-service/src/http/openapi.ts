import { Envelope, EVENTS, Problem, type Route, ROUTES, Time } from '@holdpoint/contracts';
import { z } from 'zod';

type Schema = z.core.JSONSchema.BaseSchema;

/** The API as OpenAPI 3.1, made from the same table and schemas that the server enforces. */
export function openApiDocument(): object {
  const schemas: Record<string, Schema> = {};
  const convert = (schema: z.ZodType): Schema => {
    const text = JSON.stringify(z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }));
    const {
      $schema: _dialect,
      $defs,
      ...converted
    } = JSON.parse(text.replaceAll('#/$defs/', '#/components/schemas/')) as Schema;
    Object.assign(schemas, $defs);
    return converted;
  };
  // Nested, so that a named schema becomes a reference.
  const use = (schema: z.ZodType) => convert(z.object({ schema })).properties?.schema as Schema;

  const paths: Record<string, Record<string, object>> = {};
  for (const [operationId, route] of Object.entries<Route>(ROUTES)) {
    const [method, path] = route.at.split(' ') as [string, string];
    const type = route.gives ?? 'application/json';
    const answer = {
      description: 'Done',
      ...(route.answer && { content: { [type]: { schema: use(route.answer) } } }),
    };
    const isRepeatable = operationId === 'openGate' || operationId === 'startTask';
    (paths[path] ??= {})[method.toLowerCase()] = {
      operationId,
      summary: route.summary,
      ...(route.roles.length > 0 ? { description: `Role: ${route.roles.join(' or ')}.` } : { security: [] }),
      tags: [path.split('/')[2]],
      parameters: [...pathParameters(path), ...(route.query ? queryParameters(convert(route.query)) : [])],
      requestBody: route.takes
        ? { required: true, content: Object.fromEntries(route.takes.map((taken) => [taken, {}])) }
        : route.body && {
            required: !route.body.safeParse({}).success,
            content: { 'application/json': { schema: use(route.body) } },
          },
      responses: {
        [route.status ?? 200]: answer,
        ...(isRepeatable && { 200: { ...answer, description: 'It existed already' } }),
        default: {
          description: 'A problem',
          content: { 'application/problem+json': { schema: use(Problem) } },
        },
      },
    };
  }
  for (const [type, data] of Object.entries(EVENTS)) {
    schemas[type] = convert(
      Envelope.extend({ type: z.literal(type), subject: z.string(), time: Time, data }),
    );
  }

  return {
    openapi: '3.1.0',
    info: { title: 'Holdpoint', version: '1', license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    security: [{ token: [] }],
    paths,
    components: { schemas, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

const pathParameters = (path: string) =>
  [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));

const queryParameters = ({ properties = {} }: Schema) =>
  Object.entries(properties).map(([name, schema]) => ({ name, in: 'query', schema }));
