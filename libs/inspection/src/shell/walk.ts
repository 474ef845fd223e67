// All that is learnt while the commands of one call are read in order.
import type { JsonObject } from '@holdpoint/contracts';
import { Budget } from '../budget';
import { type Doubt, Effects } from '../effects/effects';
import { type Danger, Findings } from '../findings';
import { resolvePath } from '../paths';
import { REASONS } from '../tables/reasons';
import { type Arg, NOTHING, type Stream } from './command';

const MAX_NESTING = 24;

/** Scripts run commands and commands run scripts. Each reaches the other through the walk, which bounds the nesting. */
export interface Inspectors {
  script(text: string, input: Stream, walk: Walk): Stream;
  command(words: Arg[], input: Stream, source: string, walk: Walk): Stream;
}

/** What one command, redirect or expansion amounts to. */
interface CallPart {
  reads: boolean;
  scope: string | null;
}

export class Walk {
  readonly findings = new Findings();
  readonly budget = new Budget();
  readonly effects: Effects;
  /** Every value that each variable may have, the latest first. */
  readonly variables = new Map<string, Arg[]>();
  /** Inside a loop, the variables whose values have been relied on. The next round sees what is assigned later. */
  readInLoop?: Set<string>;
  private readonly files = new Map<string, Stream>();
  private readonly parts: CallPart[] = [];
  private text = '';
  /** The sources of the commands that wrap the current one, outermost first. */
  private readonly wrappers: string[] = [];
  private nesting = 0;
  /**
   * Where a leading `cd … &&` has surely gone. Only this makes a deleted path build output or scratch: the working
   * folder does not, because a whole checkout may lie under /tmp.
   */
  entered = '';

  constructor(
    public folder: string,
    context: JsonObject,
    private readonly inspect: Inspectors,
  ) {
    this.effects = new Effects(context, this.budget);
  }

  /** Names the raw text that excerpts are taken from. */
  begin(text: string): this {
    this.text = text;
    return this;
  }

  script(text: string, input: Stream): Stream {
    return this.nested(text, () => this.inspect.script(text, input, this));
  }

  run(words: Arg[], input: Stream, source: string): Stream {
    return this.nested(source, () => this.inspect.command(words, input, source, this));
  }

  /** Reads what another command runs, which is no part of the call's scope. */
  wrapped(source: string, read: () => Stream): Stream {
    this.wrappers.push(source);
    const output = read();
    this.wrappers.pop();
    return output;
  }

  /** Looks for danger in a reading that may be wrong, and so counts for nothing else. */
  suspect(source: string, read: () => Stream): void {
    const [count, folder] = [this.parts.length, this.folder];
    const { folders, branch, upstream } = this.effects;
    this.effects.apart(() => this.wrapped(source, read));
    Object.assign(this.effects, { folders, branch, upstream });
    this.parts.length = count;
    this.folder = folder;
  }

  flag(danger: Danger, source: string): void {
    if (!this.findings.hasRoomFor(danger)) return;
    // Unquoting changes a nested script, and then the command around it is the nearest raw text.
    const excerpt = [...this.wrappers, source].findLast((each) => this.text.includes(each));
    this.findings.add(danger, excerpt ?? source);
  }

  record({ reads, scope }: CallPart): void {
    this.parts.push({ reads, scope: this.wrappers.length > 0 ? null : scope });
  }

  /** Something happens that no program and subcommand describes. The caller names its effect. */
  acts(): void {
    this.record({ reads: false, scope: null });
  }

  /** Something happens that the text does not show. */
  actsUnseen(doubt?: Doubt): void {
    this.acts();
    this.effects.unknown(doubt);
  }

  mayShowSecret(how: 'value' | 'search' = 'value'): void {
    this.acts();
    if (how === 'value') this.effects.showsSecret();
    else this.effects.add('read', { place: 'secrets', detail: how });
  }

  mark(): number {
    return this.parts.length;
  }

  onlyReadsSince(mark: number): boolean {
    return this.parts.length > mark && this.parts.slice(mark).every(({ reads }) => reads);
  }

  wasWritten(path: string): boolean {
    return this.contentOf(path) !== NOTHING;
  }

  write(path: string, content: Stream): void {
    if (content !== NOTHING) this.files.set(resolvePath(path, this.folder), content);
  }

  /** What an earlier command of this call put in a file. */
  contentOf(path: string): Stream {
    return (this.files.size > 0 && this.files.get(resolvePath(path, this.folder))) || NOTHING;
  }

  onlyReads(): boolean {
    return this.findings.all.length === 0 && this.parts.length > 0 && this.parts.every(({ reads }) => reads);
  }

  scope(): string | null {
    if (this.findings.all.length > 0) return null;
    const acting = this.parts.filter(({ reads }) => !reads);
    const scopes = (acting.length > 0 ? acting : this.parts).map(({ scope }) => scope);
    const distinct = acting.length > 0 ? [...new Set(scopes)] : scopes.filter((scope) => scope !== 'cd');
    return distinct.length === 1 ? (distinct[0] ?? null) : null;
  }

  private nested(source: string, read: () => Stream): Stream {
    if (this.nesting >= MAX_NESTING) {
      this.flag(REASONS.tooDeep, source);
      return NOTHING;
    }
    this.nesting++;
    const output = read();
    this.nesting--;
    return output;
  }
}
