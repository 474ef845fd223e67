import { type ChatAccount, ProblemError, writeJson } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import type { FastifyInstance } from 'fastify';
import { Authenticator, originOf } from '../callers';
import { GateReader, logRefusal } from '../gates';
import { Store } from '../store';
import { ChatAccounts } from './chat-accounts';
import { type ChatReply, type ChatRequest, FromNotifiers } from './from-notifiers';
import { strangerOrigin } from './links';

const STRANGER = 'The chat account is not linked to anyone in this workspace.';

/** Runs a chat account's request through the HTTP API itself, so that chat has no rules of its own to get wrong. */
@Controller()
export class AccountCallsController {
  constructor(
    private readonly store: Store,
    private readonly accounts: ChatAccounts,
    private readonly gates: GateReader,
    private readonly authenticator: Authenticator,
    private readonly http: HttpAdapterHost,
  ) {}

  @FromNotifiers('callAsAccount')
  async call(
    @Payload() { account, method, path, body }: ChatRequest<'callAsAccount'>,
  ): ChatReply<'callAsAccount'> {
    const person = await this.accounts.callerOf(account);
    const decidedGate = method === 'POST' ? /^\/v1\/gates\/(\w+)\/decision/.exec(path)?.[1] : undefined;
    if (decidedGate) await this.logIfStranger(account, decidedGate, person?.workspace);
    if (!person)
      return {
        status: 401,
        body: writeJson(new ProblemError('unauthenticated', this.accounts.refusal()).problem),
      };

    const response = await this.authenticator.lend(person, async (authorization) =>
      this.http.httpAdapter.getInstance<FastifyInstance>().inject({
        method,
        url: path,
        body,
        headers: { authorization, 'content-type': 'application/json' },
      }),
    );
    return { status: response.statusCode, body: response.body };
  }

  @FromNotifiers('reportRefusal')
  async reportRefusal(
    @Payload() { account, gateId }: ChatRequest<'reportRefusal'>,
  ): ChatReply<'reportRefusal'> {
    const [person, workspace] = await Promise.all([
      this.accounts.callerOf(account),
      this.gates.workspaceOf(gateId),
    ]);
    if (person && person.workspace === workspace) {
      await this.logRefusal(
        person.workspace,
        gateId,
        originOf(person),
        `${person.name} may not decide this gate.`,
      );
    } else if (workspace) await this.logRefusal(workspace, gateId, strangerOrigin(account), STRANGER);
    return {};
  }

  /** The API logs a refusal of one of the workspace's own people. It never hears of anyone else's. */
  private async logIfStranger(
    account: ChatAccount,
    gateId: string,
    ownWorkspace: string | undefined,
  ): Promise<void> {
    const workspace = await this.gates.workspaceOf(gateId);
    if (workspace && workspace !== ownWorkspace)
      await this.logRefusal(workspace, gateId, strangerOrigin(account), STRANGER);
  }

  private async logRefusal(workspace: string, gateId: string, origin: Origin, reason: string): Promise<void> {
    await this.store.commit(workspace, (unit) => logRefusal(unit, gateId, origin, reason));
  }
}
