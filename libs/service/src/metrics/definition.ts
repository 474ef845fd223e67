export interface MetricDefinition<Label extends string> {
  name: string;
  help: string;
  /** Each has few values, and none is a user's text. */
  labels: readonly Label[];
}

/** Gauges whose values are read when Prometheus asks. */
export interface Measurement<Label extends string, Field extends string> {
  /** Names it in `holdpoint_collector_success`. */
  collector: string;
  labels: readonly Label[];
  /** For each field of a row, its gauge. */
  gauges: Record<Field, { name: string; help: string }>;
  read(): Promise<readonly NoInfer<Record<Label, string> & Record<Field, number>>[]>;
}
