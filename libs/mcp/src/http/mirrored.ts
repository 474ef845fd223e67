// Since 2026-07-28, headers mirror parts of a request's body. A balancer may route by them, so they must say what
// was approved.
import { isJsonObject, type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { at, ownRequest, revisionOf, textAt } from '../messages';
import { type Headers, type Link, responseIn } from './link';

export const HEADER_MISMATCH = -32020;
export const VERSION_HEADER = 'mcp-protocol-version';
const LISTING_MS = 10_000;
const ENCODED = /^=\?base64\?(.*)\?=$/;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** By header. Where the body has no value, the header must be absent. */
type Mirrored = Record<string, Json | undefined>;

function nameIn(message: Json): string | undefined {
  const method = textAt(message, 'method') ?? '';
  if (method === 'resources/read') return textAt(message, 'params', 'uri');
  if (/^tasks\/(get|update|cancel)$/.test(method)) return textAt(message, 'params', 'taskId');
  return /^(tools\/call|prompts\/get)$|^events\//.test(method)
    ? textAt(message, 'params', 'name')
    : undefined;
}

export const standardValues = (message: Json): Mirrored => ({
  [VERSION_HEADER]: revisionOf(message),
  'mcp-method': textAt(message, 'method'),
  'mcp-name': nameIn(message),
});

const textOf = (value: Json) => (typeof value === 'string' ? value : writeJson(value));
const base64 = (text: string) => Buffer.from(text).toString('base64');

export function headersOf(values: Mirrored): Headers {
  const headers: Headers = {};
  for (const [name, value] of Object.entries(values)) {
    if (value == null) continue;
    const text = textOf(value);
    const isPlain = /^[ -~]+$/.test(text) && text === text.trim() && !ENCODED.test(text);
    headers[name] = isPlain ? text : `=?base64?${base64(text)}?=`;
  }
  return headers;
}

/** The first header that does not say what the body does. */
export const mismatchIn = (headers: Headers, values: Mirrored): string | undefined =>
  Object.keys(values).find((name) => {
    const [given, value] = [headers[name], values[name]];
    if (given === undefined || value == null) return given !== undefined || value != null;
    const encoded = ENCODED.exec(given)?.[1];
    if (encoded !== undefined) return encoded !== base64(textOf(value));
    const isNumber = typeof value === 'number' && /^-?\d+(\.\d+)?$/.test(given);
    return isNumber ? Number(given) !== value : given !== textOf(value);
  });

/** The arguments that each tool's schema marks with `x-mcp-header`. */
export class MirroredArguments {
  private paths = new Map<string | undefined, [header: string, path: string[]][]>();

  constructor(private readonly link: Pick<Link, 'exchange'>) {}

  /** If the server does not list the tool there are none, and it will judge the call itself. */
  async of(call: JsonObject): Promise<Mirrored> {
    const tool = nameIn(call);
    if (!this.paths.has(tool)) await this.list(call);
    const args = at(call, 'params', 'arguments');
    return Object.fromEntries((this.paths.get(tool) ?? []).map(([name, path]) => [name, at(args, ...path)]));
  }

  /** After a mismatch, since the schema may have changed. */
  forget(): void {
    this.paths.clear();
  }

  private async list(call: JsonObject): Promise<void> {
    const signal = AbortSignal.timeout(LISTING_MS);
    let cursor: string | undefined;
    do {
      const message = ownRequest('tools/list', call, cursor === undefined ? {} : { cursor });
      const [body, headers] = [{ message, line: writeJson(message) }, headersOf(standardValues(message))];
      const response = await responseIn(await this.link.exchange({ body, headers, signal }));
      const tools = at(response, 'result', 'tools');
      for (const tool of Array.isArray(tools) ? tools : [])
        this.paths.set(textAt(tool, 'name'), marked(at(tool, 'inputSchema'), []));
      cursor = textAt(response, 'result', 'nextCursor');
    } while (cursor && !signal.aborted);
  }
}

function marked(schema: Json | undefined, path: string[]): [string, string[]][] {
  const properties = at(schema, 'properties');
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([key, property]) => {
    const name = textAt(property, 'x-mcp-header') ?? '';
    if (!TOKEN.test(name)) return marked(property, [...path, key]);
    return [[`mcp-param-${name.toLowerCase()}`, [...path, key]]];
  });
}
