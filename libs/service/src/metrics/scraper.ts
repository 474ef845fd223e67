import { withinMs } from '@holdpoint/bus';
import { Gauge, type Metric, Registry } from 'prom-client';
import type { Measurement, MetricDefinition } from './definition';

// Longer than a readiness check may take, and well within Prometheus's ten seconds.
const READ_LIMIT_MS = 3000;

type Row = Record<string, string | number>;

type MetricConfig<Label> = {
  name: string;
  help: string;
  labelNames: readonly Label[];
  registers: Registry[];
};

interface Collector {
  owner: object;
  component: string;
  measurement: Omit<Measurement<string, string>, 'read'> & { read(): Promise<readonly Row[]> };
  reading?: Promise<readonly Row[]>;
}

/** Holds a process's metrics, and turns them into text. It does nothing between scrapes. */
export class Scraper {
  readonly registry = new Registry();
  private collectors: Collector[] = [];
  private readonly measured = new Set<Gauge>();
  private scraping: Promise<string> | undefined;

  add(owner: object, component: string, measurement: Collector['measurement']): void {
    this.collectors.push({ owner, component, measurement });
  }

  remove(owner: object): void {
    this.collectors = this.collectors.filter((collector) => collector.owner !== owner);
  }

  /** Scrapes that overlap share one answer. */
  scrape(): Promise<string> {
    return (this.scraping ??= this.collect().finally(() => (this.scraping = undefined)));
  }

  private async collect(): Promise<string> {
    const results = await Promise.all(
      this.collectors.map(async (collector) => ({ ...collector, rows: await readInTime(collector) })),
    );
    this.measured.forEach(empty);
    const success = this.gauge({
      name: 'holdpoint_collector_success',
      help: 'Whether this scrape could read a group of gauges from Postgres or NATS.',
      labels: ['component', 'collector'],
    });
    for (const { component, measurement, rows } of results) {
      const { collector, labels, gauges } = measurement;
      success.set({ component, collector }, rows ? 1 : 0);
      for (const [field, definition] of Object.entries(gauges)) {
        const gauge = this.gauge({ ...definition, labels });
        for (const row of rows ?? [])
          gauge.set(Object.fromEntries(labels.map((label) => [label, row[label]])), Number(row[field]));
      }
    }
    return this.registry.metrics();
  }

  private gauge(definition: MetricDefinition<string>): Gauge {
    const gauge = this.shared(definition, (config) => new Gauge(config));
    if (!this.measured.has(gauge)) this.measured.add(empty(gauge));
    return gauge;
  }

  /** The metric of that name, which is made for the first who asks. */
  shared<Label extends string, Made extends Metric<Label>>(
    { name, help, labels }: MetricDefinition<Label>,
    make: (config: MetricConfig<Label>) => Made,
  ): Made {
    const known = this.registry.getSingleMetric(name) as Made | undefined;
    return known ?? make({ name, help, labelNames: labels, registers: [this.registry] });
  }
}

/** `reset` leaves a gauge with no labels at zero, which would pass for a reading. */
function empty(gauge: Gauge): Gauge {
  gauge.reset();
  gauge.remove({});
  return gauge;
}

/** A read that hangs is not started again, or each scrape would take another of the pool's connections. */
async function readInTime(collector: Collector): Promise<readonly Row[] | undefined> {
  const reading = (collector.reading ??= Promise.resolve()
    .then(() => collector.measurement.read())
    .finally(() => (collector.reading = undefined)));
  try {
    return (await withinMs(READ_LIMIT_MS, reading)) ? await reading : undefined;
  } catch {
    return undefined;
  }
}
