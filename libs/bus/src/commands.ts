// How a command and its answer are written, whatever carries them.
import {
  type Command,
  type Problem,
  ProblemError,
  readOwnJson,
  validate,
  writeJson,
} from '@holdpoint/contracts';
import {
  aboutGate,
  activeGateId,
  activeTraceparent,
  asGateId,
  inSpan,
  isTracing,
  withTraceparent,
} from '@holdpoint/tracing';
import { SpanKind } from '@opentelemetry/api';
import { type BusLogger, type BusMessage, NoResponders, type StreamNews } from './bus';

type Envelope<Reply> = { reply: Reply } | { problem: Problem };

/** Names the gate in the spans of a service that is not told of it otherwise, as in redaction. */
const GATE_HEADER = 'holdpoint-gate';

export function sendCommand<Request, Reply>(
  command: Command<Request, Reply>,
  request: Request,
  exchange: (text: string, headers: Record<string, string> | undefined) => Promise<string>,
): Promise<Reply> {
  return inCommandSpan(command, SpanKind.CLIENT, gateIdIn(request), async () => {
    const text = await exchange(writeJson(request), traceHeaders());
    const answer = readOrUndefined(text);
    if (!isEnvelope<Reply>(answer)) {
      throw new ProblemError(
        'unavailable',
        `The answer of ${command.service} cannot be read. Check that all services run the same version.`,
      );
    }
    if ('reply' in answer) return answer.reply;
    const { code, detail, gate, errors } = answer.problem;
    throw new ProblemError(code, detail, { ...(gate && { gate }), ...(errors && { errors }) });
  });
}

export const notRunning = ({ service }: { service: string }): ProblemError =>
  unanswered(`${service} is not running`, new NoResponders(`Nobody answers for ${service}.`));

export const tooLate = ({ service }: { service: string }, cause?: unknown): ProblemError =>
  unanswered(`${service} did not answer in time`, cause);

const unanswered = (what: string, cause: unknown) =>
  new ProblemError('unavailable', `${what}. Send the request again shortly.`, { cause });

export function answerCommand<Request, Reply>(
  command: Command<Request, Reply>,
  handler: (request: Request) => Promise<Reply>,
  message: BusMessage,
  logger: BusLogger,
): Promise<void> {
  const request = readOrUndefined(new TextDecoder().decode(message.data));
  const gateId = gateIdIn(request) ?? message.header(GATE_HEADER);
  const reply = async () => {
    if (request === undefined)
      throw new ProblemError('invalid_request', 'The request is not JSON. Send JSON.');
    const result = await handler(validate(command.request, request, 'the request'));
    message.respond(writeJson({ reply: result ?? null }));
  };
  const refuse = (error: unknown) => {
    if (!(error instanceof ProblemError)) {
      logger.error({ err: error, subject: command.subject, gateId: asGateId(gateId) }, 'A command failed');
      throw new ProblemError('internal', `${command.service} failed. Its log has the cause.`);
    }
    throw error;
  };
  const respond = ({ problem }: ProblemError) => message.respond(writeJson({ problem }));
  return withTraceparent(message.header('traceparent'), () =>
    // A problem that carries a gate can itself be too large, and then that is the answer.
    inCommandSpan(command, SpanKind.SERVER, gateId, reply).catch(refuse).catch(respond).catch(respond),
  );
}

/** Background polling belongs to no trace, and starts none. */
function inCommandSpan<T>(
  { subject }: Command,
  kind: SpanKind,
  gateId: unknown,
  work: () => Promise<T>,
): Promise<T> {
  if (!isTracing()) return work();
  const attributes = { 'messaging.system': 'nats', 'messaging.destination.name': subject };
  return aboutGate(gateId, () => inSpan(subject, { kind, attributes }, work));
}

const gateIdIn = (request: unknown) => (request as { gateId?: unknown } | null | undefined)?.gateId;

function traceHeaders(): Record<string, string> | undefined {
  const traceparent = activeTraceparent();
  if (!traceparent) return undefined;
  const gateId = activeGateId();
  return gateId ? { traceparent, [GATE_HEADER]: gateId } : { traceparent };
}

/** The parser's error is dropped, because it quotes the text. */
export function readOrUndefined(text: string): unknown {
  try {
    return readOwnJson(text);
  } catch {
    return undefined;
  }
}

export const readNews = (data: Uint8Array) =>
  readOrUndefined(Buffer.from(data).toString()) as StreamNews | undefined;

const isEnvelope = <Reply>(value: unknown): value is Envelope<Reply> =>
  typeof value === 'object' && value !== null && ('reply' in value || 'problem' in value);
