import { type ChatAccount, ProblemError, writeJson } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Payload } from '@nestjs/microservices';
import type { FastifyInstance } from 'fastify';
import { Authenticator } from '../access/authenticator';
import { principalOf } from '../access/principals';
import { logRefusal } from '../gates/refusals';
import { accountKey } from '../store/ids';
import { Store } from '../store/store';
import { FromNotifiers, type Reply, type Request } from './from-notifiers';
import { linksOfAccount, strangerOrigin } from './links';

const STRANGER = 'The chat account is not linked to anyone in this workspace.';
const NOT_LINKED =
  'This chat account is not linked to anyone in Holdpoint. Run `holdpoint link`, and send the bot the code.';

/** Runs a chat account's request through the HTTP API itself, so that chat has no rules of its own to get wrong. */
@Controller()
export class AccountCallsController {
  constructor(
    private readonly store: Store,
    private readonly authenticator: Authenticator,
    private readonly http: HttpAdapterHost,
  ) {}

  @FromNotifiers('callAsAccount')
  async call(@Payload() { account, method, path, body }: Request<'callAsAccount'>): Reply<'callAsAccount'> {
    const person = await this.personOf(account);
    const decidedGate = method === 'POST' ? /^\/v1\/gates\/(\w+)\/decision/.exec(path)?.[1] : undefined;
    if (decidedGate) await this.logIfStranger(account, decidedGate, person?.workspace);
    if (!person)
      return { status: 401, body: writeJson(new ProblemError('unauthenticated', NOT_LINKED).problem) };

    const response = await this.authenticator.lend(
      { ...person, via: account.platform, needsRole: [] },
      async (authorization) =>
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
  async reportRefusal(@Payload() { account, gateId }: Request<'reportRefusal'>): Reply<'reportRefusal'> {
    const [person, workspace] = await Promise.all([this.personOf(account), this.workspaceOf(gateId)]);
    if (person && person.workspace === workspace) {
      const origin = { by: { type: person.type, id: person.id, name: person.name }, via: account.platform };
      await this.logRefusal(person.workspace, gateId, origin, `${person.name} may not decide this gate.`);
    } else if (workspace) await this.logRefusal(workspace, gateId, strangerOrigin(account), STRANGER);
    return {};
  }

  /** The API logs a refusal of one of the workspace's own people. It never hears of anyone else's. */
  private async logIfStranger(
    account: ChatAccount,
    gateId: string,
    ownWorkspace: string | undefined,
  ): Promise<void> {
    const workspace = await this.workspaceOf(gateId);
    if (workspace && workspace !== ownWorkspace)
      await this.logRefusal(workspace, gateId, strangerOrigin(account), STRANGER);
  }

  private async logRefusal(workspace: string, gateId: string, origin: Origin, reason: string): Promise<void> {
    await this.store.commit(workspace, {}, (batch) => logRefusal(batch, gateId, origin, reason));
  }

  private async personOf(account: ChatAccount) {
    const { database } = this.store;
    const [linked] = await linksOfAccount(database, account);
    const person =
      linked && (await principalOf(database, linked.workspace, { type: 'person', name: linked.link.person }));
    return person && { ...person, proof: { account: accountKey(account), linkId: linked.link.id } };
  }

  private async workspaceOf(gateId: string): Promise<string | undefined> {
    const [found] = await this.store.database.query<{ workspace: string }>(
      'SELECT workspace FROM gate.gates WHERE workspace IN (SELECT name FROM gate.workspaces) AND id = $1',
      [gateId],
    );
    return found?.workspace;
  }
}
