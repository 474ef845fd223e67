// The rules once more, without events and with none of the aggregate's code: a table of gates, changed in place.
const EXPIRES_AFTER_SECONDS = { tool: 300, question: 1800, visual: 3600 };

export class Model {
  gates = new Map();
  status = null;
  unattended = false;
  /** The turn that waits, if one does. */
  turn = null;
  readyTurns = [];
  denials = new Map();
  /** The safety hold from which the run cannot resume. */
  halt = null;
  now = 0;

  /** Returns the code of the refusal, if the command is refused. */
  run(command, now) {
    this.now = now;
    for (const gate of this.gates.values()) this.age(gate);
    this.closeTurn();
    const code = this[command.type]?.(this.gates.get(command.gateId), command);
    this.closeTurn();
    return code;
  }

  age(gate) {
    const missedReview = this.now >= gate.reviewBy && gate.reviewBy < gate.deadline;
    if (gate.status === 'pending' && missedReview) this.toPerson(gate);
    if (gate.status === 'pending' && this.now >= gate.deadline) gate.status = 'expired';
    if (gate.status === 'approved' && this.now >= gate.claimBy) gate.status = 'withdrawn';
  }

  closeTurn() {
    if (!this.turn || this.turn.gates.some(({ status }) => status === 'pending')) return;
    this.readyTurns.push(this.turn.gates.map(({ id }) => id));
    this.turn = null;
  }

  toPerson(gate) {
    gate.reviewBy = Infinity;
    if (this.unattended) gate.status = 'rejected';
  }

  settle(gate, verdict, by) {
    gate.status = verdict === 'approve' ? 'approved' : 'rejected';
    if (gate.claimable) gate.claimBy = this.now + 3600;
    if (by === 'model' && verdict === 'reject')
      this.denials.set(gate.turn, (this.denials.get(gate.turn) ?? 0) + 1);
    else if (by !== 'policy') this.denials.delete(null);
  }

  hasDeniedThrice(turn) {
    return this.denials.get(turn) >= 3;
  }

  drop(gates) {
    for (const gate of gates) {
      if (gate.status === 'pending' || (gate.status === 'approved' && gate.claimable))
        gate.status = 'withdrawn';
    }
  }

  open(known, command) {
    const code = known ? compare(known.digest, command.askDigests[0], 'call_changed') : this.openNew(command);
    const gate = this.gates.get(command.gateId);
    if (code || !command.keyDigests) return code;
    if (known ? gate.status === 'claimed' : gate.status === 'approved' && gate.claimable)
      return this.claim(gate, command);
  }

  openNew({ gateId, request, ruling, askDigests: [digest], reviewer, grantOffer }) {
    if (this.status === 'stopped') return 'task_stopped';
    if (!this.status) this.unattended = request.task.unattended ?? false;
    this.status = 'active';

    const { ask, turn = null, safetyHold, onBusy, timeout } = request;
    const hasModel = ruling.outcome === 'review' && !reviewer.missing && !this.hasDeniedThrice(turn);
    const waits =
      ruling.outcome === 'manual' || hasModel || (ruling.outcome === 'review' && !this.unattended);
    const isSoft = safetyHold?.enforcement === 'soft';
    const asked = safetyHold ? undefined : timeout ? timeout.seconds : EXPIRES_AFTER_SECONDS[ask.kind];
    const { escalate } = ruling.terms;
    const escalatesAfter = escalate && escalate.afterSeconds + (hasModel ? reviewer.deadlineSeconds : 0);
    const seconds = escalate && asked <= escalatesAfter ? escalatesAfter + asked : asked;
    const gate = {
      id: gateId,
      status: 'pending',
      turn,
      digest,
      isSoft,
      grantOffer,
      grant: false,
      isQuestion: ask.kind === 'question',
      isLeased: 'leaseSeconds' in request,
      claimable:
        ['tool', 'workflow'].includes(ask.kind) && (safetyHold?.enforcement ?? 'paused') === 'paused',
      deadline: this.now + (seconds ?? Infinity),
      reviewBy: hasModel ? this.now + reviewer.deadlineSeconds : Infinity,
      approvers: ruling.terms.approvers,
      quorum: ruling.terms.quorum,
      voters: new Set(),
    };
    if (waits && !isSoft) {
      if (this.turn && (turn === null || turn !== this.turn.id) && onBusy !== 'join') {
        if (onBusy !== 'supersede') return 'task_busy';
        this.drop(this.turn.gates);
        this.closeTurn();
      }
      this.turn ??= { id: turn, gates: [] };
      this.turn.gates.push(gate);
      gate.turn = this.turn.id;
    }
    this.gates.set(gateId, gate);
    if (['stopped', 'unknown'].includes(safetyHold?.enforcement)) this.halt = gate;
    else if (this.halt?.status !== 'pending') this.halt = null;
    if (!waits) this.settle(gate, ruling.outcome === 'allow' ? 'approve' : 'reject', 'policy');
    if (ruling.outcome === 'deny' && isSoft) this.stop();
  }

  decide(gate, { by, verdict, note, grant = false }) {
    if (gate.approvers && !gate.approvers.includes(by.name)) return 'forbidden';
    if (gate.status !== 'pending') {
      const standing = { approved: 'approve', claimed: 'approve', rejected: 'reject' }[gate.status];
      return standing === verdict && gate.grant === grant ? undefined : 'already_settled';
    }
    if (grant && !gate.grantOffer) return 'invalid_request';
    if (verdict === 'approve' && gate.isQuestion && !note) return 'invalid_request';
    if (verdict === 'approve' && gate.voters.add(by.name).size < gate.quorum) return;
    gate.grant = grant;
    this.settle(gate, verdict, 'person');
    if (verdict === 'reject' && gate.isSoft) this.stop();
  }

  review(gate, { review: { verdict } }) {
    if (gate.status !== 'pending' || gate.reviewBy === Infinity) return;
    if (verdict === 'escalate' || this.hasDeniedThrice(gate.turn)) this.toPerson(gate);
    else this.settle(gate, verdict === 'deny' ? 'reject' : 'approve', 'model');
  }

  claim(gate, { askDigests: [digest], keyDigests: [key], isRulingChanged }) {
    if (gate.status === 'claimed') {
      if (!gate.liveKey) return 'already_claimed';
      return compare(gate.liveKey, key, 'already_claimed') ?? compare(gate.digest, digest, 'already_claimed');
    }
    if (gate.status !== 'approved' || !gate.claimable) return 'not_approved';
    const code =
      compare(gate.digest, digest, 'call_changed') ?? (isRulingChanged ? 'not_approved' : undefined);
    if (code !== 'unavailable')
      Object.assign(gate, code ? { status: 'withdrawn' } : { status: 'claimed', liveKey: key });
    return code;
  }

  complete(gate, { result }) {
    if (gate.status !== 'claimed') return 'not_approved';
    gate.liveKey = null;
    if ((gate.result ??= result) !== result) return 'already_settled';
  }

  withdraw(gate) {
    this.drop([gate]);
    if (gate.status !== 'withdrawn') return 'already_settled';
  }

  lapse(gate) {
    if (gate.status === 'pending' && gate.isLeased) gate.status = 'withdrawn';
  }

  reassign(gate, { approvers }) {
    if (gate.status !== 'pending') return 'already_settled';
    if (approvers.length < gate.quorum) return 'invalid_request';
    Object.assign(gate, { approvers, voters: new Set(), grantOffer: null, reviewBy: Infinity });
  }

  stop() {
    this.status = 'stopped';
    this.halt = null;
    this.drop(this.gates.values());
    for (const gate of this.gates.values()) gate.liveKey = null;
  }

  restart() {
    if (this.halt && this.halt.status !== 'pending') this.stop();
    this.status = 'active';
  }

  end() {
    if (this.status === 'active') this.status = 'ended';
    this.halt = null;
    this.drop(this.gates.values());
  }

  changePolicy(_, { changedGateIds }) {
    this.drop([...this.gates.values()].filter(({ id }) => changedGateIds.includes(id)));
  }
}

function compare(stored, presented, codeIfOther) {
  if (stored.keyId !== presented.keyId) return 'unavailable';
  return stored.value === presented.value ? undefined : codeIfOther;
}
