// A timestamp's parts, in place of the library's. Those go through the server's own time zone, and on Node 20 put the
// first hour of a day in a named zone on the day after.
import { celEnv, type CelFunc, type CelInput, celMethod, CelScalar } from '@bufbuild/cel';
import { cached } from './cache';

interface Timestamp {
  seconds: bigint;
  nanos: number;
}

const DAY_MS = 86_400_000;
const ZONES_KEPT = 100;

/** Of a date whose UTC fields are the zone's own. */
const PARTS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => Math.floor((date.getTime() - new Date(date).setUTCMonth(0, 1)) / DAY_MS),
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};

export const readsClock = (name: string): boolean => Object.hasOwn(PARTS, name);

const formatOf = cached(
  (timeZone) => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
  ZONES_KEPT,
  () => 1,
);

/** Throws for a zone that is neither an offset nor a name. */
export function offsetMs(zone: string, atMs: number): number {
  const offset = /^[+-]?[01]\d:[0-5]\d$/.test(zone) ? zone : formatOf(zone).format(atMs).split('GMT')[1]!;
  const [hours = 0, minutes = 0, seconds = 0] = offset.replace(/^\D/, '').split(':').map(Number);
  return (offset.startsWith('-') ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

export function toTimestamp(time: string): CelInput {
  const ms = Date.parse(time);
  const seconds = Math.floor(ms / 1000);
  const timestamp: Timestamp = { seconds: BigInt(seconds), nanos: (ms - seconds * 1000) * 1e6 };
  return { $typeName: 'google.protobuf.Timestamp', ...timestamp };
}

// The library does not export this type.
const TIMESTAMP = [...celEnv().funcs.find('getFullYear')!][0]!.target!;

export const TIME_FUNCTIONS: CelFunc[] = Object.entries(PARTS).flatMap(([name, partOf]) => {
  function read(this: unknown, zone?: string): bigint {
    const { seconds, nanos } = (this as { message: Timestamp }).message;
    const ms = Number(seconds) * 1000 + Math.floor(nanos / 1e6);
    return BigInt(partOf(new Date(zone === undefined ? ms : ms + offsetMs(zone, ms))));
  }
  const { INT, STRING } = CelScalar;
  return [celMethod(name, TIMESTAMP, [], INT, read), celMethod(name, TIMESTAMP, [STRING], INT, read)];
});
