// What Prometheus would see of a process, and the queries that the rules and the dashboard ask.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { parse } from 'yaml';

export const inRepository = (path: string) => join(ROOT, path);
export const read = (path: string) => readFileSync(inRepository(path), 'utf8');

export function promtool(args: string[], input?: string) {
  const { error, status, stdout, stderr } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  if (error) throw new Error('This test needs promtool. Install the package "prometheus".', { cause: error });
  return { status, output: stdout + stderr };
}

type Labels = Record<string, string>;
const groups = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match.slice(1));

export class Scrape {
  readonly series: { name: string; labels: Labels; value: number }[];

  constructor(readonly text: string) {
    this.series = groups(text, /^(\w+)(\{.*\})? (\S+)$/gm).map(([name = '', labels = '', value]) => ({
      name,
      labels: Object.fromEntries(groups(labels, /(\w+)="([^"]*)"/g)) as Labels,
      value: Number(value),
    }));
  }

  static async of(...ports: number[]): Promise<Scrape> {
    const texts = ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}/metrics`)).text());
    return new Scrape((await Promise.all(texts)).join('\n'));
  }

  values(metric: string, wanted: Labels = {}): number[] {
    return this.series
      .filter(({ name }) => name === metric)
      .filter(({ labels }) => Object.entries(wanted).every(([name, value]) => labels[name] === value))
      .map(({ value }) => value);
  }

  /** Undefined where there is no such series. */
  sum(metric: string, wanted?: Labels): number | undefined {
    const values = this.values(metric, wanted);
    return values.length > 0 ? values.reduce((a, b) => a + b) : undefined;
  }

  /** The metrics, labels and exact label values that a query names and this scrape lacks. */
  lacks({ expr, text }: Query): string[] {
    const grouping = /\b(?:by|on) \(([^)]*)\)/g;
    const named = [...groups(expr, grouping), ...groups(text, /\{\{ ?(?:\$labels\.)?(\w+) ?\}\}/g)];
    const labels = named.flatMap(([list = '']) => list.split(', '));
    // What is left of a query without these is its selectors.
    const rest = expr.replace(grouping, '').replace(/\[[^\]]*\]|\w+ *(?=\()|\b(?:and|or|unless)\b/g, '');
    return groups(rest, /\b([a-z]\w*)(\{[^}]*\})?/g).flatMap(([metric = '', selector = '']) => {
      if (metric === 'up') return [];
      const series = this.series.filter(({ name }) => name === metric);
      if (series.length === 0) return [metric];
      const matchers = groups(selector, /(\w+)(=~?)"([^"]*)"/g);
      const exact = matchers.filter(([, operator]) => operator === '=');
      const has = (label: string) => FROM_PROMETHEUS.includes(label) || label in series[0]!.labels;
      // Of two metrics in one query, each need not have the labels by which the other is grouped.
      const isOnAnother = (label: string) =>
        this.series.some((each) => expr.includes(each.name) && label in each.labels);
      return [
        ...matchers.map(([label = '']) => label).filter((label) => !has(label)),
        ...labels.filter((label) => !has(label) && !isOnAnother(label)),
        ...exact
          .filter(([label = '', , value]) => !series.some((each) => each.labels[label] === value))
          .map(([label, , value]) => `${label}=${value}`),
      ].map((label) => `${metric}{${label}}`);
    });
  }
}

const FROM_PROMETHEUS = ['job', 'instance'];

export interface Query {
  expr: string;
  /** A summary or a legend, which names labels too. */
  text: string;
}

interface Rule {
  alert: string;
  expr: string;
  annotations: { summary: string; runbook: string };
}

export const RULES = (
  parse(read('deploy/prometheus/alerts.yml')) as { groups: { rules: Rule[] }[] }
).groups.flatMap(({ rules }) => rules);

const dashboard = JSON.parse(read('deploy/grafana/dashboard.json')) as {
  panels: { targets?: { expr: string; legendFormat?: string }[] }[];
  templating: { list: { query: string }[] };
};

/** With Grafana's variables filled in. */
export const DASHBOARD_QUERIES: Query[] = [
  ...dashboard.panels
    .flatMap(({ targets = [] }) => targets)
    .map(({ expr, legendFormat = '' }) => ({
      expr: expr.replaceAll('$__rate_interval', '1m').replaceAll('$workspace', '.*'),
      text: legendFormat,
    })),
  ...dashboard.templating.list
    .flatMap(({ query }) => groups(query, /^label_values\((\w+), (\w+)\)$/g))
    .map(([expr = '', label]) => ({ expr, text: `{{${label}}}` })),
];
