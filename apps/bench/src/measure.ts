import { existsSync, readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';

const TICK_MS = 10;

export const percentile = (values: readonly number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))]!;

export const median = (values: readonly number[]) => percentile(values, 0.5);

export const mean = (values: readonly number[]) => values.reduce((sum, each) => sum + each) / values.length;

export const machine = () => `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`;

export const machineLoad = () => `load ${loadavg()[0]!.toFixed(1)}`;

/** Of a process, or of its children that have exited. A busy machine changes it little. Only Linux tells it. */
export function cpuMsOf(pid: number, whose: 'own' | 'children' = 'own'): number {
  const file = `/proc/${pid}/stat`;
  if (!existsSync(file)) return NaN;
  const fields = readFileSync(file, 'utf8').split(') ').at(-1)!.split(' ');
  const [user, system] = fields.slice(whose === 'own' ? 11 : 13);
  return (Number(user) + Number(system)) * TICK_MS;
}

/** Of all that a process has started and that still runs, with what those have started and seen exit. */
export function descendantsCpuMs(pid: number): number {
  const file = `/proc/${pid}/task/${pid}/children`;
  const children = existsSync(file) ? readFileSync(file, 'utf8').split(' ').filter(Boolean).map(Number) : [];
  return children.reduce(
    (sum, child) => sum + (cpuMsOf(child) + cpuMsOf(child, 'children') || 0) + descendantsCpuMs(child),
    0,
  );
}

/** From the text of a process's /proc/PID/status: its resident size now, or at its peak. */
export const megabytesIn = (status: string, field: 'VmRSS' | 'VmHWM') =>
  Math.round((Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) * 1024) / 1e6);
