import { Bus, type BusMessage, type Subscription } from '@holdpoint/bus';
import {
  type Gate,
  isJsonObject,
  type Json,
  LIMITS,
  ProblemError,
  readBody,
  RUNNER_OPERATIONS,
  RUNNER_REQUESTS,
  runnerNames,
  validate,
  WrappedGateRequest,
  writeJson,
} from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import {
  annotate,
  asGateId,
  foundGate,
  inEntrySpan,
  outsideTrace,
  withTraceparent,
} from '@holdpoint/tracing';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { Claims, Opener } from '../asks';
import { Authenticator, type Caller } from '../callers';
import { GateQueries } from '../gates';
import { bodyTooLarge, Capacity, problemOf, type Share } from '../http';

/** The runner's half of the API on `holdpoint.v1.{workspace}.{agent}.*`, over the same use cases as HTTP. */
@Injectable()
export class RunnerSubjects implements OnModuleInit, BeforeApplicationShutdown {
  private readonly underWay = new Set<Promise<void>>();
  private subscription: Subscription | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly authenticator: Authenticator,
    private readonly capacity: Capacity,
    private readonly opener: Opener,
    private readonly claims: Claims,
    private readonly queries: GateQueries,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const take = (message: BusMessage) => {
      const work = traceOperation(message, () => this.answer(message));
      this.underWay.add(work);
      return work.finally(() => this.underWay.delete(work));
    };
    this.subscription = await this.bus.subscribe('holdpoint.v1.*.*.*', take, { queue: 'gate-service' });
  }

  async beforeApplicationShutdown(): Promise<void> {
    this.subscription?.unsubscribe();
    await Promise.allSettled(this.underWay);
  }

  private async answer(message: BusMessage): Promise<void> {
    const [, , workspace = '', agent = '', operation = ''] = message.subject.split('.');
    // We publish with more rights than the runner has, and must not be made to write to our own subjects.
    const inboxes = ['_R_', '_INBOX', runnerNames(workspace, agent).inboxPrefix];
    if (message.replyTo && !inboxes.some((prefix) => message.replyTo?.startsWith(`${prefix}.`))) {
      return this.logger.warn({}, "Refused a runner's request whose reply subject is not an inbox");
    }

    let caller: Caller | undefined;
    let gateId: string | undefined;
    let share: Share | undefined;
    try {
      share = this.capacity.enter(operation === 'wait' ? 'wait' : 'request');
      const credential = { authorization: message.header('authorization'), via: 'nats' };
      caller = await this.authenticator.admit(credential, ['agent']);
      if (caller.workspace !== workspace || caller.name !== agent) {
        const own = runnerNames(caller.workspace, caller.name).requestPrefix;
        throw new ProblemError(
          'forbidden',
          `This token belongs to another agent. Use the subjects under ${own}.`,
        );
      }
      if (message.data.length > LIMITS.bodyBytes) throw bodyTooLarge();
      share.assignTo(caller.id);
      // A wait would keep its turn for as long as a person thinks.
      if (operation !== 'wait' || message.data.length > LIMITS.keyLength) await share.holdJson(message.data);
      const body = readBody(message.data);
      gateId = isJsonObject(body) ? asGateId(body.gateId) : undefined;
      const { gate, isNew } = await foundGate(gateId, this.perform.bind(this, caller, operation, body));
      if (operation === 'wait') await this.authenticator.readmit(credential, caller);
      message.respond(writeJson(gate), { 'Holdpoint-Status': isNew ? '201' : '200' });
    } catch (error) {
      const problem = problemOf(error, this.logger.child({ gateId }));
      annotate({ 'error.type': problem.code });
      message.respond(writeJson(problem), { 'Holdpoint-Status': String(problem.status) });
      if (message.replyTo) return;
      // Nobody else will hear of it.
      this.logger.warn(
        {
          workspace: caller?.workspace,
          agent: caller?.name,
          gateId,
          code: problem.code,
          detail: problem.detail,
        },
        "Refused a runner's plain publish",
      );
    } finally {
      share?.leave();
    }
  }

  private async perform(
    caller: Caller,
    operation: string,
    body: Json,
  ): Promise<{ gate: Gate; isNew?: boolean }> {
    switch (operation) {
      case 'open': {
        const isWrapped = isJsonObject(body) && 'specversion' in body;
        return this.opener.open(
          caller,
          isWrapped ? validate(WrappedGateRequest, body).data : validate(RUNNER_REQUESTS.open, body),
        );
      }
      case 'wait': {
        const { gateId, wait = LIMITS.waitSeconds } = validate(RUNNER_REQUESTS.wait, body);
        return { gate: await this.queries.get(caller, gateId, Math.min(wait, LIMITS.waitSeconds)) };
      }
      case 'claim': {
        const { gateId, ...request } = validate(RUNNER_REQUESTS.claim, body);
        return { gate: await this.claims.claim(caller, gateId, request) };
      }
      case 'outcome': {
        const { gateId, ...request } = validate(RUNNER_REQUESTS.outcome, body);
        return { gate: await this.claims.reportOutcome(caller, gateId, request) };
      }
      case 'withdrawal': {
        const { gateId, ...request } = validate(RUNNER_REQUESTS.withdrawal, body);
        return { gate: await this.claims.withdraw(caller, gateId, request) };
      }
      default:
        throw new ProblemError(
          'not_found',
          `The subject must end in one of: ${RUNNER_OPERATIONS.join(', ')}.`,
        );
    }
  }
}

/** A wait has no span, since it lasts as long as a person thinks. */
function traceOperation(message: BusMessage, answer: () => Promise<void>): Promise<void> {
  const operation = RUNNER_OPERATIONS.find((known) => message.subject.endsWith(`.${known}`));
  if (!operation || operation === 'wait') return outsideTrace(answer);
  return withTraceparent(message.header('traceparent'), () =>
    inEntrySpan(`runner ${operation}`, { attributes: { 'messaging.system': 'nats' } }, answer),
  );
}
