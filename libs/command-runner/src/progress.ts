import { approvalNotes, type Gate, type GateError, type Retry, TaskStoppedError } from '@holdpoint/client';
import {
  askSummary,
  awaited,
  bad,
  code,
  decisionDetails,
  faint,
  field,
  fieldOf,
  idOf,
  indented,
  type Line,
  line,
  offeredChanges,
  type Part,
  quoted,
  shellWords,
  shortId,
  standing,
  until,
  warning,
} from '@holdpoint/console';
import type { Output } from '@holdpoint/terminal';

/** What `run` says about itself. All of it goes to standard error, because standard output is the command's. */
export class RunnerProgress {
  private gate: Gate | null = null;
  private isDown = false;

  constructor(
    private readonly output: Output,
    /** What another terminal needs to reach the same server. */
    private readonly flags: string[],
  ) {}

  pending(gate: Gate): void {
    const before = this.gate;
    this.gate = gate;
    const whom = awaited(gate);
    if (before) {
      if (awaited(before) !== whom) this.say({ state: 'waiting', gate }, [`now waiting for ${whom}`]);
      if (gate.stuck && gate.stuck !== before.stuck)
        this.say({ state: 'waiting', gate }, [bad('stuck: '), gate.stuck]);
      return;
    }
    const hint = (verb: string) => code(shellWords(['holdpoint', verb, shortId(gate.id), ...this.flags]));
    this.say(
      { state: 'waiting', gate },
      [warning('waiting'), ` for ${whom} on gate `, idOf(gate)],
      [
        ...field('Command', askSummary(gate.ask, 200)),
        ...field(
          'Files',
          ...(gate.ask.kind === 'tool' ? (gate.ask.attachments ?? []).map(({ path }) => path) : []),
        ),
        ...field('Danger', ...(gate.risk.level === 'danger' ? gate.risk.reasons.map(bad) : [])),
        ...field('Quorum', gate.approval.raised),
        ...field('Stuck', gate.stuck && bad(gate.stuck)),
        ...field(
          'Deadline',
          gate.deadline
            ? `expires in ${until(gate.deadline, new Date())}`
            : 'none: it holds until it is decided',
        ),
      ],
      [line('  To approve: ', hint('approve')), line('  To reject:  ', hint('reject'))],
    );
  }

  retrying({ error }: Retry): void {
    const why = 'reason' in error ? error.reason : error.message;
    // Before the gate is open, a server that cannot be reached soon becomes an error of its own.
    if (this.isDown || (!this.gate && 'reason' in error)) return;
    this.isDown = true;
    this.say({ state: 'retrying', detail: why }, [
      warning('Holdpoint is unavailable'),
      ` (${why}); waiting until it is back`,
    ]);
  }

  recovered(): void {
    if (this.isDown) this.say({ state: 'reconnected' }, ['Holdpoint is back']);
    this.isDown = false;
  }

  /** A call that policy allowed at once says nothing, so that `run` can wrap everyday commands. */
  running(gate: Gate): void {
    if (!this.gate && !this.output.json) return;
    const earlier = approvalNotes(gate).filter(({ by }) => by.id !== gate.decision?.by.id);
    this.say(
      { state: 'running', gate },
      [standing(gate)],
      [
        ...earlier.flatMap(({ by, note }) => fieldOf('Note', [faint(`from ${by.name}:`), ...quoted(note)])),
        ...(gate.decision ? decisionDetails(gate.decision) : []),
      ],
    );
  }

  refused(error: GateError): void {
    const { gate, note } = error;
    const hasEnding =
      gate && ['rejected', 'expired', 'withdrawn'].includes(gate.status) && error.code !== 'call_changed';
    const why = hasEnding
      ? standing(gate)
      : error instanceof TaskStoppedError
        ? `the task was stopped by ${error.stoppedBy ?? 'a person'}`
        : error.message;
    this.say(
      { error: { code: error.code, detail: error.message, note, gate } },
      [bad('not run: '), why],
      [
        ...(note ? quoted(note) : []),
        ...(gate ? offeredChanges(gate) : []).map((each) => line('offered ', each)),
      ],
    );
  }

  interrupted(signal: NodeJS.Signals): void {
    this.say({ state: 'interrupted', signal }, [
      bad('not run: '),
      `interrupted by ${signal}`,
      this.gate && ', so the request is given up',
    ]);
  }

  notStarted(program: string, why: string): void {
    this.say({ error: { code: 'not_started', detail: why } }, [`${program}: `, bad(why)]);
  }

  unreported(gate: Gate): void {
    this.say({ state: 'unreported', gate }, [
      'the command ran, but its outcome could not be reported; gate ',
      idOf(gate),
      ' stays "outcome unknown"',
    ]);
  }

  private say(data: object, parts: Part[], details: Line[] = [], hints: Line[] = []): void {
    this.output.aside(data, [line(faint('holdpoint: '), ...parts), ...indented(details), ...hints]);
  }
}
