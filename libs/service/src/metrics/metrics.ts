import { Counter, Histogram } from 'prom-client';
import type { Measurement, MetricDefinition } from './definition';
import type { Scraper } from './scraper';

/** One service's part of the process's metrics. Services that share a process also share a metric of the same name. */
export class Metrics {
  constructor(
    private readonly scraper: Scraper,
    private readonly service: string,
    /** Nobody can scrape when it is false, so there is no need to count on a hot path. */
    readonly isOn: boolean,
  ) {}

  counter<Label extends string>(definition: MetricDefinition<Label>): Counter<Label> {
    return this.scraper.shared(definition, (config) => new Counter(config));
  }

  histogram<Label extends string>(
    definition: MetricDefinition<Label> & { buckets: number[] },
  ): Histogram<Label> {
    return this.scraper.shared(
      definition,
      (config) => new Histogram({ ...config, buckets: definition.buckets }),
    );
  }

  /** When `read` fails or is late, its gauges are left out of that scrape, and never shown stale. */
  measure<Label extends string, Field extends string>(measurement: Measurement<Label, Field>): void {
    this.scraper.add(this, this.service, measurement);
  }
}
