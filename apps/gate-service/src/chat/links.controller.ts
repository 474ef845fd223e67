import { Bus, NoResponders } from '@holdpoint/bus';
import { type ChatAccount, type ChatLinkCode, COMMANDS, ProblemError } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { hasRole, notFound, originOf } from '../access/caller';
import { findPass, issuePass, spendPass } from '../access/passes';
import { hasExpired, holderOfToken } from '../access/principals';
import { type Answered, type Call, Input, Route } from '../http/route';
import { accountKey, randomId } from '../store/ids';
import { Store } from '../store/store';
import { FromNotifiers, type Reply, type Request } from './from-notifiers';
import { linksOfAccount, strangerOrigin, unlink } from './links';

const BOTS = {
  telegram: COMMANDS.describeTelegramBot,
  discord: COMMANDS.describeDiscordBot,
  slack: COMMANDS.describeSlackBot,
};

const PLACE_OF_CODE = 'HOLDPOINT_LINK_CODE';

const badCode = () =>
  new ProblemError(
    'invalid_request',
    'That code is wrong, used or over ten minutes old. `holdpoint link` prints a new one.',
  );

@Controller()
export class ChatLinksController {
  constructor(
    private readonly store: Store,
    private readonly bus: Bus,
  ) {}

  @Route('startChatLink')
  async start(@Input() { caller }: Call<'startChatLink'>): Answered<'startChatLink'> {
    const { secret: code, expiresAt } = await issuePass(this.store.database, 'chat-link', caller);
    const filled = (text: string) => text.replace(PLACE_OF_CODE, code);
    const answers = await Promise.all(
      Object.entries(BOTS).map(([platform, describe]) =>
        this.bus.request(describe, { code: PLACE_OF_CODE }, { timeoutMs: 2000 }).then(
          ({ name, say, url }) => ({ platform, name, say: filled(say), url: url && filled(url) }),
          ({ cause, message }: Error) =>
            cause instanceof NoResponders ? undefined : { platform, detail: message },
        ),
      ),
    );
    const started: ChatLinkCode = { code, expiresAt: expiresAt.toISOString(), bots: [], problems: [] };
    for (const answer of answers) {
      if (answer && 'detail' in answer) started.problems.push(answer);
      else if (answer) started.bots.push(answer);
    }
    return started;
  }

  @Route('listChatLinks')
  list(@Input() { caller, query }: Call<'listChatLinks'>): Answered<'listChatLinks'> {
    return this.store
      .directory(caller.workspace)
      .page('chat-link', query, ({ person }) => person === caller.name || hasRole(caller, 'auditor'));
  }

  @Route('removeChatLink')
  async remove(@Input() { caller, params }: Call<'removeChatLink'>): Answered<'removeChatLink'> {
    const ended = await this.store.commitAs(caller, {}, (batch, caller) =>
      unlink(
        batch,
        originOf(caller),
        ({ id, person }) => id === params.id && (person === caller.name || hasRole(caller, 'admin')),
      ),
    );
    if (ended === 0) throw notFound('chat link');
  }

  @FromNotifiers('linkAccount')
  async link(@Payload() { code, account, chat }: Request<'linkAccount'>): Reply<'linkAccount'> {
    const { database } = this.store;
    const person = await holderOfToken(database, await findPass(database, 'chat-link', code.trim()));
    if (!person || hasExpired(person)) throw badCode();

    const { workspace } = person;
    const caller = { ...person, via: account.platform, proof: { tokenId: person.tokenId }, needsRole: [] };
    const origin = originOf(caller);
    const link = await this.store.commitAs(caller, {}, async (batch) => {
      // Spent in the same transaction, so an outage does not use the code up.
      if (!(await spendPass(batch.sql, 'chat-link', code.trim()))) return badCode();
      await unlink(batch, origin, (old) => accountKey(old.account) === accountKey(account));
      const link = { id: randomId(), person: person.name, account, chat, linkedAt: batch.now };
      await batch.record('holdpoint.chat.linked.v1', person.id, { ...origin, link });
      return link;
    });
    if (link instanceof ProblemError) throw link;
    await this.endLinks(account, workspace);
    return { workspace, link };
  }

  @FromNotifiers('unlinkAccount')
  async unlinkAccount(@Payload() { account }: Request<'unlinkAccount'>): Reply<'unlinkAccount'> {
    return { wasLinked: await this.endLinks(account) };
  }

  private async endLinks(account: ChatAccount, except?: string): Promise<boolean> {
    const links = (await linksOfAccount(this.store.database, account)).filter(
      ({ workspace }) => workspace !== except,
    );
    for (const { workspace, link } of links) {
      await this.store.commit(workspace, {}, (batch) =>
        unlink(batch, strangerOrigin(account), ({ id }) => id === link.id),
      );
    }
    return links.length > 0;
  }
}
