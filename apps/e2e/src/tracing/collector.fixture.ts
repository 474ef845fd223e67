import assert from 'node:assert/strict';
import { eventually } from '@holdpoint/testing';
import { Receiver } from '../webhooks/receiver.fixture';

type Attributes = { key: string; value: Record<string, unknown> }[];

interface Exported {
  name: string;
  traceId: string;
  spanId: string;
  parentSpanId?: string;
  attributes: Attributes;
  links: { traceId: string; spanId: string }[];
  status: { code?: number };
}

interface Export {
  resourceSpans: { resource: { attributes: Attributes }; scopeSpans: { spans: Exported[] }[] }[];
}

export interface Span extends Omit<Exported, 'attributes'> {
  service: string;
  gateId: unknown;
  attributes: Record<string, unknown>;
}

const plain = (attributes: Attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OTLP over HTTP, as JSON. `Receiver.stopAll` stops it. */
export class Collector {
  readonly spans: Span[] = [];
  /** Everything that was sent, of every signal. */
  text = '';
  env: Record<string, string> = {};

  static async start(): Promise<Collector> {
    const collector = new Collector();
    const { url } = await Receiver.start(({ path, body }) => {
      collector.text += body;
      if (path === '/v1/traces' && body) collector.keep(JSON.parse(body) as Export);
      return Promise.resolve([200, '{}']);
    });
    collector.env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    };
    return collector;
  }

  find(name: string, fields: Partial<Span>): Span {
    const has = (span: Span) =>
      Object.entries(fields).every(([key, value]) => span[key as keyof Span] === value);
    const found = this.spans.find((span) => span.name === name && has(span));
    assert(found, `There is no span "${name}" with ${JSON.stringify(fields)}.`);
    return found;
  }

  /** A span is exported only once it has ended. */
  ended(name: string, fields: Partial<Span>): Promise<Span> {
    return eventually(() => this.find(name, fields), { timeoutMs: 60_000 });
  }

  inTrace({ traceId }: { traceId: string }): Span[] {
    return this.spans.filter((span) => span.traceId === traceId);
  }

  /** From the topmost span that was collected down to this one, each as `service: name`. */
  pathTo(span: Span): string[] {
    const parent = this.inTrace(span).find(({ spanId }) => spanId === span.parentSpanId);
    return [...(parent ? this.pathTo(parent) : []), `${span.service}: ${span.name}`];
  }

  private keep({ resourceSpans }: Export): void {
    for (const { resource, scopeSpans } of resourceSpans) {
      const service = String(plain(resource.attributes)['service.name']);
      for (const span of scopeSpans.flatMap(({ spans }) => spans)) {
        const attributes = plain(span.attributes);
        this.spans.push({ ...span, service, attributes, gateId: attributes['holdpoint.gate.id'] });
      }
    }
  }
}
