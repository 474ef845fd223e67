import { Bus } from '@holdpoint/bus';
import {
  COMMANDS,
  type GateRequest,
  type Json,
  type MaskPattern,
  type TaskRequest,
} from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../callers';

// A request of 1 MiB takes about a second, and may queue behind others like it.
const TIMEOUT = { timeoutMs: 10_000 };

/** The way to redaction-service. If it does not answer, this throws `unavailable` before anything is stored. */
@Injectable()
export class Redaction {
  constructor(private readonly bus: Bus) {}

  inspect({ patterns }: Caller, request: GateRequest) {
    return this.bus.request(COMMANDS.inspect, { request, patterns }, TIMEOUT);
  }

  /** Masks a task as it would be masked in a request, so that it reads the same whichever comes first. */
  async maskTask(caller: Caller, task: TaskRequest): Promise<TaskRequest> {
    const { request } = await this.inspect(caller, { task, callId: '-', ask: { kind: 'plan', text: '-' } });
    return request.task;
  }

  /** With no text to mask it asks nobody, so a bare verdict or a stop works while redaction-service is down. */
  async mask<T extends object>(
    { patterns }: Pick<Caller, 'patterns'>,
    texts: T,
  ): Promise<T & { masked: boolean }> {
    if (!Object.values(texts).some(Boolean)) return { ...texts, masked: false };
    const { value, masked } = await this.bus.request(
      COMMANDS.mask,
      { value: texts as Json, patterns },
      TIMEOUT,
    );
    return { ...(value as T), masked };
  }

  async checkPatterns(patterns: MaskPattern[]) {
    return (await this.bus.request(COMMANDS.checkPatterns, { patterns })).errors;
  }
}
