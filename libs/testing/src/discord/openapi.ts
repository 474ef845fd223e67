import { Ajv2020 } from 'ajv/dist/2020';
import { readSpec } from '../chat/specs';
import { demand } from './errors';

interface OpenApi {
  paths: Record<string, Record<string, { requestBody?: unknown } | undefined> | undefined>;
}

let loaded: { spec: OpenApi; ajv: Ajv2020 } | undefined;

function load(): typeof loaded {
  const spec = readSpec<OpenApi>('discord-openapi.json');
  if (!spec) return undefined;
  const ajv = new Ajv2020({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    inlineRefs: false,
  });
  return { spec, ajv: ajv.addSchema(spec, 'discord') };
}

/**
 * The check of one route's JSON body against Discord's own OpenAPI file. It passes everything when HOLDPOINT_SPECS
 * is unset. Compiling takes a while, so it is done here and not within an interaction's three seconds.
 */
export function openApiCheck(method: string, path: string): (body: unknown) => void {
  loaded ??= load();
  if (!loaded) return () => undefined;
  const { spec, ajv } = loaded;
  const verb = method.toLowerCase();
  const operation = spec.paths[path]?.[verb];
  if (!operation) throw new Error(`Discord's OpenAPI file has no ${method} ${path}.`);
  if (!operation.requestBody) return (body) => demand(body === undefined, 'OpenAPI: it takes no body');
  const pointer = ['paths', path, verb, 'requestBody', 'content', 'application/json', 'schema']
    .map((part) => encodeURIComponent(part.replaceAll('/', '~1')))
    .join('/');
  const validate = ajv.getSchema(`discord#/${pointer}`);
  if (!validate) throw new Error(`Discord's OpenAPI file has no JSON body for ${method} ${path}.`);
  return (body) => demand(validate(body), `OpenAPI: ${ajv.errorsText(validate.errors)}`);
}
