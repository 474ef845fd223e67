import { createHash } from 'node:crypto';
import { deriveSignerKey, inclusionPath, leafOf, rootOf, signCheckpoint, verifyExport } from './index';

export const ORIGIN = 'holdpoint/default/test';
export const KEY = deriveSignerKey('a secret that is long enough to be one', ORIGIN);

export const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
const act = (name, time) => ({ by: { type: 'person', id: name, name }, via: 'cli', note: null, at: time });

/** A log that is written by hand, so that it can hold what the aggregate would refuse. */
export class Log {
  lines: string[] = [];
  private versions = new Map<string, number>();

  add(name, subject, data = {}, time = at(1)) {
    const streamversion = (this.versions.get(subject) ?? 0) + 1;
    this.versions.set(subject, streamversion);
    const position = String(this.lines.length + 1);
    this.lines.push(
      JSON.stringify({ type: `holdpoint.${name}.v1`, subject, time, position, streamversion, data }),
    );
    return this;
  }

  request(gate, { quorum = 1, outcome = 'manual' } = {}) {
    return this.add('gate.requested', gate, {
      ask: { kind: 'tool', name: 'Bash', args: { command: `deploy naïve ${gate}` } },
      inspection: { boundaries: [] },
      ruling: { outcome, terms: { quorum } },
      deadline: at(300),
      claimWithinSeconds: 60,
    });
  }

  vote(gate, name) {
    return this.add('gate.voted', gate, { vote: act(name, at(1)) });
  }

  decide(gate, verdict = 'approve', time = at(2)) {
    return this.add('gate.decided', gate, { decision: { verdict, ...act('maria', time) } }, time);
  }

  claim(gate, time = at(3)) {
    return this.add('gate.claimed', gate, {}, time);
  }

  run(gate) {
    return this.request(gate).decide(gate).claim(gate).add('gate.completed', gate);
  }

  hide(position) {
    const erasedLeafHash = createHash('sha256')
      .update('\0')
      .update(this.lines[position - 1])
      .digest('base64');
    this.lines[position - 1] = JSON.stringify({ position: String(position), erasedLeafHash });
    return this;
  }

  erase(gate) {
    return this.eraseAt(gate, this.positionsOf(gate));
  }

  /** Hides the positions, and says that they were all that the gate had. */
  eraseAt(gate, positions, fields = {}) {
    new Set(positions).forEach((position) => this.hide(position));
    this.versions.set(gate, positions.length);
    const { by, via } = act('maria', at(1));
    const erasure = { gateId: gate, agent: 'default', taskId: 't', reason: 'A secret', by, via };
    return this.add('content.erased', gate, { ...erasure, positions: positions.map(String), ...fields });
  }

  checkpoint(size = this.lines.length) {
    return { origin: ORIGIN, size, root: rootOf(this.lines.slice(0, size).map((line) => leafOf(line))) };
  }

  receipt(gate) {
    const leaves = this.lines.map((line) => leafOf(line));
    const events = this.positionsOf(gate).map((position) => ({
      line: this.lines[position - 1],
      proof: inclusionPath(position - 1, leaves.length).map(({ start, end }) =>
        rootOf(leaves.slice(start, end)).toString('base64'),
      ),
    }));
    return { format: 'holdpoint.receipt.v1', checkpoint: signCheckpoint(this.checkpoint(), [KEY]), events };
  }

  verify(checkpoints = [this.checkpoint()]) {
    return verifyExport([fileOf(this.lines)], checkpoints);
  }

  private positionsOf(gate) {
    return this.lines.flatMap((line, index) => (JSON.parse(line).subject === gate ? index + 1 : []));
  }
}

export const fileOf = (lines) => Buffer.from(lines.map((line) => `${line}\n`).join(''));
