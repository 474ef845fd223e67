// Runs on the worker thread. Values cross as JSON text, because a structured clone would turn an exact number into
// a plain object, and a problem into a plain error.
import { type Problem, ProblemError } from '@holdpoint/contracts';
import { readOwnJson, writeJson } from '@holdpoint/contracts/json';
import { type Input, type Job, JOBS } from './jobs';

export function work<J extends Job>({ job, json }: { job: J; json: string }): string | Problem {
  try {
    return writeJson(JOBS[job](readOwnJson<Input<J>>(json)));
  } catch (error) {
    if (error instanceof ProblemError) return error.problem;
    throw error;
  }
}
