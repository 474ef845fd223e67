import { z } from 'zod';

function wholeNumber(unit: string, least: number, most: number) {
  const rule = `must be a whole number of ${unit}, from ${least} to ${most}`;
  return z
    .string()
    .regex(/^\d+$/, rule)
    .transform(Number)
    .refine((number) => number >= least && number <= most, rule);
}

export const STORAGE_SETTINGS = {
  HOLDPOINT_STREAM_MAX_EVENTS: wholeNumber('events', 10, 1_000_000_000)
    .prefault('100000')
    .describe("How many of each workspace's newest events the broker keeps. The log keeps them all."),
  // The least holds several of the largest events.
  HOLDPOINT_STREAM_MAX_MB: wholeNumber('megabytes', 32, 1_000_000)
    .prefault('512')
    .describe("The most that one workspace's events may take in the broker."),
  HOLDPOINT_STREAM_MAX_DAYS: wholeNumber('days', 1, 36_500)
    .prefault('7')
    .describe('For how long the broker keeps an event.'),
  HOLDPOINT_DATABASE_DISK_GB: wholeNumber('gigabytes', 1, 1_000_000)
    .optional()
    .describe('The room that a Postgres of your own has for this database, for the alerts on its disk.'),
};
