// Sorts the client's lines. Whatever any server might read as a tool call is either gated or refused.
import { isJsonObject, type Json, type JsonObject, readJson, writeJson } from '@holdpoint/contracts/json';
import { CallToolRequestSchema, ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import { errorReply, MAX_DEPTH } from './messages';

const MEMBERS = ['jsonrpc', 'id', 'method', 'params', 'result', 'error'];

export interface ToolCall {
  id: Json;
  name: string;
  args: JsonObject;
  /** The parameters beside `name`, `arguments` and `_meta`. They are reviewed and claimed too. */
  extras: JsonObject;
  progressToken: Json | undefined;
  /** The request as it goes upstream. `line` is written from it, and so from the very value that is claimed. */
  message: JsonObject;
  line: string;
}

type Screened =
  | { type: 'call'; call: ToolCall }
  | { type: 'other'; line: string; value: Json }
  /** `reply` is null where nothing can be answered, as for a notification. */
  | { type: 'refused'; why: string; reply: string | null };

export function screen(line: string): Screened {
  let value: Json;
  try {
    value = readJson(line, MAX_DEPTH);
  } catch (error) {
    const why = `The message is not strict JSON: ${(error as Error).message}.`;
    return { type: 'refused', why, reply: writeJson(errorReply(null, ErrorCode.ParseError, why)) };
  }

  const messages = Array.isArray(value) ? value : [value];
  // Some servers match member names in any letter case, and would take "Method" for the method.
  const isPlain = (each: Json): each is JsonObject =>
    isJsonObject(each) &&
    Object.keys(each).every((key) => isDistinct(key, MEMBERS)) &&
    (each.method === undefined || typeof each.method === 'string');
  if (!messages.every(isPlain)) return refuse(value, 'The message is not JSON-RPC.');
  if (!messages.some(mayCallTool)) return { type: 'other', line: oneLine(line), value };
  if (!isJsonObject(value)) return refuse(value, 'A tool call cannot be gated in a batch. Send it alone.');
  if (value.id == null) return refuse(value, 'A tool call must be a request, with an id.');
  return toolCall(value, value.id);
}

const folded = (text: string) =>
  text
    .toUpperCase()
    .toLowerCase()
    .replace(/[^a-z/]/g, '');
const mayCallTool = ({ method }: JsonObject) => typeof method === 'string' && folded(method) === 'tools/call';
/** One of the names, or like none of them. */
const isDistinct = (key: string, names: string[]) => names.includes(key) || !names.includes(folded(key));

function toolCall(request: JsonObject, id: Json): Screened {
  const params = isJsonObject(request.params) ? request.params : {};
  const { name, arguments: args, _meta, ...extras } = params;
  // Some clients send null for no arguments. The rest of the parameters are the server's to judge.
  const { success } = CallToolRequestSchema.safeParse({
    ...request,
    params: { name, arguments: args ?? {} },
  });
  const isClear = Object.keys(extras).every((key) => isDistinct(key, ['name', 'arguments']));
  if (!success || !isClear || !isJsonObject(args ?? {})) {
    return refuse(
      request,
      'A tool call takes one "name", and an object of "arguments".',
      ErrorCode.InvalidParams,
    );
  }
  const progressToken = isJsonObject(_meta) ? _meta.progressToken : undefined;
  const message = { jsonrpc: '2.0', id, method: 'tools/call', params };
  const line = oneLine(writeJson(message));
  return {
    type: 'call',
    call: {
      id,
      name: name as string,
      args: (args ?? {}) as JsonObject,
      extras,
      progressToken,
      message,
      line,
    },
  };
}

function refuse(value: Json, why: string, code = ErrorCode.InvalidRequest): Screened {
  const replies = (Array.isArray(value) ? value : [value]).flatMap((each) =>
    isJsonObject(each) && each.id != null && 'method' in each ? [errorReply(each.id, code, why)] : [],
  );
  const reply = replies.length === 0 ? null : writeJson(Array.isArray(value) ? replies : replies[0]);
  return { type: 'refused', why, reply };
}

/** The same JSON value, less what some servers take for the end of a line, and so for the start of another message. */
export const oneLine = (json: string) =>
  json
    .replace(/[\r\n]/g, ' ')
    .replace(/[\u0085\u2028\u2029]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
