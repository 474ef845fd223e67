// What Linux's /proc and the system say of a benchmark's surroundings.
import { existsSync, readFileSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';

const TICK_MS = 10;
const TICKS_FIELD = { own: 11, exitedChildren: 13 };

export const MACHINE = `${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`;
export const systemLoad = () => `load ${loadavg()[0]!.toFixed(1)}`;

/** Unlike the time on the clock, it is little changed by a busy machine. NaN where there is no /proc. */
export function cpuMsOf(pid: number | string, whose: keyof typeof TICKS_FIELD = 'own'): number {
  const file = `/proc/${pid}/stat`;
  if (!existsSync(file)) return NaN;
  const [user, system] = readFileSync(file, 'utf8').split(') ').at(-1)!.split(' ').slice(TICKS_FIELD[whose]);
  return (Number(user) + Number(system)) * TICK_MS;
}

/** From the text of /proc/PID/status. `VmHWM` is the peak. */
export const megabytesIn = (status: string, name: 'VmRSS' | 'VmHWM') =>
  Math.round((Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)?.[1]) * 1024) / 1e6);
