import { GateRequest, HIDDEN_DIGEST, Kind } from '@holdpoint/contracts';
import { Masker } from './masker';
import { maskRequest } from './request';

const SECRET = 'Zq8xK2vB7nTw4RdY';
const TOKEN = `ghp_aaaa${SECRET}${SECRET}`;
const mask = (request) => maskRequest(new Masker([], []), request);

/** Values of a schema that between them have every field and every alternative, with a token in each text. */
function planted({ def }) {
  switch (def.type) {
    case 'string':
      return [TOKEN];
    case 'custom':
      return [{ [TOKEN]: [TOKEN] }];
    case 'number':
      return [1];
    case 'boolean':
      return [false];
    case 'literal':
      return def.values;
    case 'enum':
      return Object.values(def.entries);
    case 'optional':
    case 'nullable':
      return planted(def.innerType);
    case 'pipe':
      return planted(def.in);
    case 'union':
      return def.options.flatMap(planted);
    case 'array':
      return planted(def.element).map((item) => [item]);
    case 'record':
      return planted(def.valueType).map((value) => ({ [TOKEN]: value }));
    case 'object': {
      if ('omitted' in def.shape) {
        // An attachment has a digest of a fixed form, and either content or the reason for none.
        const { omitted: _omitted, ...shape } = def.shape;
        const { content, ...rest } = planted({ def: { type: 'object', shape } })[0];
        return [{ content }, { omitted: 'binary' }].map((either) => ({
          ...rest,
          digest: HIDDEN_DIGEST,
          ...either,
        }));
      }
      const fields = Object.entries(def.shape).map(([name, schema]) => [name, planted(schema)]);
      const first = Object.fromEntries(fields.map(([name, values]) => [name, values[0]]));
      return [
        first,
        ...fields.flatMap(([name, values]) => values.slice(1).map((value) => ({ ...first, [name]: value }))),
      ];
    }
    default:
      throw new Error(`Teach this test to plant a secret in a schema of type ${def.type}.`);
  }
}

const REQUESTS = planted(GateRequest.omit({ revises: true }));
const ofKind = (kind) => REQUESTS.filter(({ ask }) => ask.kind === kind);

/** Adds a field to each object of ours. Objects whose keys the runner chooses have the token as their key. */
function withUnlistedField(value) {
  if (Array.isArray(value)) return value.map(withUnlistedField);
  if (typeof value !== 'object' || TOKEN in value) return value;
  const fields = Object.entries(value).map(([name, field]) => [name, withUnlistedField(field)]);
  return { ...Object.fromEntries(fields), unlisted: TOKEN, constructor: TOKEN };
}

describe.each(Kind.options)('a request for a %s', (kind) => {
  test('has the secret in every text of its schema masked, and loses nothing else', () => {
    expect(ofKind(kind)).not.toEqual([]);
    for (const request of ofKind(kind)) {
      const masked = GateRequest.parse(mask(GateRequest.parse(request)));
      expect(JSON.stringify(masked)).not.toContain(SECRET);
      const restored = JSON.stringify(masked).replace(/\[masked:github-token\]|masked\.github-token/g, TOKEN);
      expect(JSON.parse(restored)).toEqual(request);
    }
  });

  test('keeps nothing of the gate that it revises', () => {
    const [request] = ofKind(kind);
    expect(mask({ ...request, revises: { gateId: 'a', ask: request.ask } })).toEqual(mask(request));
  });

  test('has no field copied that masking does not list, at any depth', () => {
    for (const request of ofKind(kind)) expect(mask(withUnlistedField(request))).toEqual(mask(request));
  });
});
