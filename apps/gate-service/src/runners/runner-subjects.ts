import { Bus, type BusMessage, type Subscription } from '@holdpoint/bus';
import {
  isJsonObject,
  LIMITS,
  ProblemError,
  readBody,
  RUNNER_OPERATIONS,
  runnerNames,
  writeJson,
} from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import {
  annotate,
  asGateId,
  foundGate,
  inEntrySpan,
  outsideTrace,
  waitingFirst,
  withTraceparent,
} from '@holdpoint/tracing';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { context } from '@opentelemetry/api';
import { Authenticator, type Caller } from '../callers';
import { bodyTooLarge, Capacity, problemOf, type Share } from '../http';
import { RunnerOperations } from './runner-operations';

/** The runner's half of the API on `holdpoint.v1.{workspace}.{agent}.*`, over the same use cases as HTTP. */
@Injectable()
export class RunnerSubjects implements OnModuleInit, BeforeApplicationShutdown {
  private readonly underWay = new Set<Promise<void>>();
  private subscriptions: Subscription[] = [];
  private reconnects = 0;

  constructor(
    private readonly bus: Bus,
    private readonly authenticator: Authenticator,
    private readonly capacity: Capacity,
    private readonly operations: RunnerOperations,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const take = (message: BusMessage) => {
      const work = traceOperation(message, () => this.answer(message));
      this.underWay.add(work);
      return work.finally(() => this.underWay.delete(work));
    };
    this.subscriptions = [
      await this.bus.subscribe('holdpoint.v1.*.*.*', take, { queue: 'gate-service' }),
      this.bus.onReconnect(() => this.reconnects++),
    ];
  }

  async beforeApplicationShutdown(): Promise<void> {
    for (const subscription of this.subscriptions) subscription.unsubscribe();
    await Promise.allSettled(this.underWay);
  }

  private async answer(message: BusMessage): Promise<void> {
    const [, , workspace = '', agent = '', operation = ''] = message.subject.split('.');
    // We publish with more rights than the runner has, and must not be made to write to our own subjects.
    const inboxes = ['_R_', '_INBOX', runnerNames(workspace, agent).inboxPrefix];
    if (message.replyTo && !inboxes.some((prefix) => message.replyTo?.startsWith(`${prefix}.`))) {
      return this.logger.warn({}, "Refused a runner's request whose reply subject is not an inbox");
    }

    const { reconnects } = this;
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
      const sender = {
        caller,
        share,
        // NATS does not say that a requester has gone. We do know when the way back to it has.
        hasLeft: () => !message.replyTo || !this.bus.isConnected || this.reconnects !== reconnects,
        ifStillAdmitted: this.authenticator.readmit.bind(this.authenticator, credential, caller),
      };
      const { gate, isNew } = await foundGate(gateId, () => this.operations.perform(sender, operation, body));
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
}

/** A wait has no span, since it lasts as long as a person thinks. */
function traceOperation(message: BusMessage, answer: () => Promise<void>): Promise<void> {
  const operation = RUNNER_OPERATIONS.find((known) => message.subject.endsWith(`.${known}`));
  if (!operation || operation === 'wait') return outsideTrace(answer);
  const [name, options] = [`runner ${operation}`, { attributes: { 'messaging.system': 'nats' } }];
  return withTraceparent(message.header('traceparent'), () =>
    operation === 'claim'
      ? waitingFirst(name, options, context.active(), answer)
      : inEntrySpan(name, options, answer),
  );
}
