import { context, createTraceState, trace } from '@opentelemetry/api';
import { node } from '@opentelemetry/sdk-node';
import { Holdpoint } from '.';

const [traceId, spanId] = ['a'.repeat(32), 'b'.repeat(16)];
const INHERITED = `00-${'c'.repeat(32)}-${'d'.repeat(16)}-01`;

async function sent(headers = {}) {
  const fetch = async (_url, init) => Response.json(init.headers);
  const { traceparent, tracestate } = await new Holdpoint({ token: 'token', headers, fetch }).getMe();
  return { traceparent, tracestate };
}

const inSpan = (fields, work) =>
  context.with(trace.setSpanContext(context.active(), { traceId, spanId, traceFlags: 1, ...fields }), work);

beforeEach(() => void delete process.env.TRACEPARENT);

test('without OpenTelemetry, only a well-formed TRACEPARENT is passed on', async () => {
  expect(await sent()).toEqual({});
  process.env.TRACEPARENT = 'not\none';
  expect(await sent()).toEqual({});
  process.env.TRACEPARENT = INHERITED;
  expect(await sent()).toEqual({ traceparent: INHERITED });
});

describe('with OpenTelemetry', () => {
  beforeAll(() => new node.NodeTracerProvider().register());

  test("the runner's current span is passed on, with its sampling decision and state", async () => {
    process.env.TRACEPARENT = INHERITED;
    expect(await inSpan({ traceState: createTraceState('vendor=1') }, sent)).toEqual({
      traceparent: `00-${traceId}-${spanId}-01`,
      tracestate: 'vendor=1',
    });
    expect(await inSpan({ traceFlags: 0 }, sent)).toEqual({ traceparent: `00-${traceId}-${spanId}-00` });
  });

  test('a header given to the client wins', async () => {
    expect(await inSpan({}, () => sent({ Traceparent: INHERITED }))).toEqual({ traceparent: INHERITED });
  });
});
