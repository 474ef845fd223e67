// Tells the server what was answered at the terminal. The call has gone ahead by then, so an outage must not lose it.
import type { ApiError } from '@holdpoint/client';
import type { GateApi } from '@holdpoint/client/runner';
import type { Gate, TerminalAnswerRequest } from '@holdpoint/contracts';
import { briefly } from './briefly';
import type { SessionMemory } from './inbox';

type Report = [gateId: string, answer: TerminalAnswerRequest];

export class TerminalReports {
  constructor(
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
  ) {}

  /** Undefined if it could not be told. Unless it was refused, it is kept for the session's next event. */
  async send(sessionId: string, gateId: string, answer: TerminalAnswerRequest): Promise<Gate | undefined> {
    try {
      return await briefly((signal) => this.api.reportTerminalAnswer(gateId, answer, { signal }));
    } catch (error) {
      if ([403, 404, 409, 410].includes((error as ApiError).status)) return undefined;
      // Its texts are not masked yet, so they stay off the disk.
      const kept = { verdict: answer.verdict, outcome: answer.outcome && { result: answer.outcome.result } };
      this.memory.set(
        sessionId,
        'unreported',
        JSON.stringify([...this.unreported(sessionId), [gateId, kept]]),
      );
      return undefined;
    }
  }

  async catchUp(sessionId: string): Promise<void> {
    const reports = this.unreported(sessionId);
    if (reports.length === 0) return;
    this.memory.delete(sessionId, 'unreported');
    await Promise.all(reports.map((report) => this.send(sessionId, ...report)));
  }

  private unreported(sessionId: string): Report[] {
    return JSON.parse(this.memory.get(sessionId, 'unreported') ?? '[]') as Report[];
  }
}
