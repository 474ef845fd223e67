import { Bus, NoResponders } from '@holdpoint/bus';
import { CHATS } from '@holdpoint/catalogue';
import { type ChatAccount, type ChatLinkCode, describeBot, ProblemError } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { Authenticator, Authority, hashToken, hasRole, originOf, Passes } from '../callers';
import { accountKey, Directories, notFound } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { randomId, Store } from '../store';
import { ChatAccounts } from './chat-accounts';
import { type ChatReply, type ChatRequest, FromNotifiers } from './from-notifiers';
import { strangerOrigin, unlink } from './links';

const PLACE_OF_CODE = 'PLACE_OF_LINK_CODE';

const badCode = () =>
  new ProblemError(
    'invalid_request',
    'That code is wrong, used or over ten minutes old. `holdpoint link` prints a new one.',
  );

@Controller()
export class ChatLinksController {
  constructor(
    private readonly store: Store,
    private readonly authority: Authority,
    private readonly authenticator: Authenticator,
    private readonly directories: Directories,
    private readonly passes: Passes,
    private readonly accounts: ChatAccounts,
    private readonly bus: Bus,
  ) {}

  @Route('startChatLink')
  async start(@Input() { caller }: Call<'startChatLink'>): Answered<'startChatLink'> {
    // The account would vote as the token's holder, which is one vote more than the bridge was given.
    if (caller.signedIn.method === 'bridge')
      throw new ProblemError('forbidden', "A bridge's token cannot link a chat account. Use your own token.");
    const { secret: code, expiresAt } = await this.passes.issue('chat-link', caller);
    const filled = (text: string) => text.replace(PLACE_OF_CODE, code);
    const answers = await Promise.all(
      CHATS.map(({ platform }) =>
        this.bus.request(describeBot(platform), { code: PLACE_OF_CODE }, { timeoutMs: 2000 }).then(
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
    return this.directories
      .of(caller.workspace)
      .page('chat-link', query, ({ person }) => person === caller.name || hasRole(caller, 'auditor'));
  }

  @Route('removeChatLink')
  async remove(@Input() { caller, params }: Call<'removeChatLink'>): Answered<'removeChatLink'> {
    const ended = await this.authority.commit(caller, (unit, caller) =>
      unlink(
        unit,
        originOf(caller),
        ({ id, person }) => id === params.id && (person === caller.name || hasRole(caller, 'admin')),
      ),
    );
    if (ended === 0) throw notFound('chat link');
  }

  @FromNotifiers('linkAccount')
  async link(@Payload() { code, account, chat }: ChatRequest<'linkAccount'>): ChatReply<'linkAccount'> {
    const hash = hashToken(code.trim());
    const person = await this.authenticator.callerOf(
      await this.passes.find('chat-link', hash),
      account.platform,
    );
    if (!person) throw badCode();

    const { workspace } = person;
    const origin = originOf(person);
    const link = await this.authority.commit(person, async (unit) => {
      // Spent in the same transaction, so an outage does not use the code up.
      if (!(await this.passes.spend('chat-link', hash, unit.sql))) return badCode();
      await unlink(unit, origin, (old) => accountKey(old.account) === accountKey(account));
      const link = { id: randomId(), person: person.name, account, chat, linkedAt: unit.now };
      await unit.record('holdpoint.chat.linked.v1', person.id, { ...origin, link });
      return link;
    });
    if (link instanceof ProblemError) throw link;
    await this.endLinks(account, workspace);
    return { workspace, link };
  }

  @FromNotifiers('unlinkAccount')
  async unlinkAccount(@Payload() { account }: ChatRequest<'unlinkAccount'>): ChatReply<'unlinkAccount'> {
    return { wasLinked: await this.endLinks(account) };
  }

  private async endLinks(account: ChatAccount, except?: string): Promise<boolean> {
    const links = (await this.accounts.linksOf(account)).filter(({ workspace }) => workspace !== except);
    for (const { workspace, entry: link } of links) {
      await this.store.commit(workspace, (unit) =>
        unlink(unit, strangerOrigin(account), ({ id }) => id === link.id),
      );
    }
    return links.length > 0;
  }
}
