import type { ChatAccount, ChatLink } from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import {
  Authenticator,
  type Caller,
  type Proof,
  type ProofHolder,
  type SignInMethod,
  SignInMethods,
} from '../callers';
import { accountKey, Directories, type Directory } from '../directory';

/** Signing in as a linked chat account. No request shows this proof: only its notifier can speak for an account. */
@Injectable()
export class ChatAccounts implements SignInMethod {
  readonly name = 'chat';
  readonly entryKind = 'chat-link';

  constructor(
    private readonly directories: Directories,
    private readonly authenticator: Authenticator,
    methods: SignInMethods,
  ) {
    methods.add(this);
  }

  /** The account's links in all workspaces, newest first. There is one at most, unless a move was cut short. */
  async linksOf(account: ChatAccount): Promise<{ workspace: string; entry: ChatLink }[]> {
    const links = await this.directories.everywhere('chat-link', accountKey(account));
    return links.sort((a, b) => b.entry.linkedAt.localeCompare(a.entry.linkedAt));
  }

  async callerOf(account: ChatAccount): Promise<Caller | undefined> {
    const [link] = await this.linksOf(account);
    const proof = link && { workspace: link.workspace, method: this.name, id: accountKey(account) };
    return this.authenticator.callerOf(proof, account.platform);
  }

  async holderOf({ id }: Proof, directory: Directory): Promise<ProofHolder | undefined> {
    const link = await directory.find('chat-link', id);
    return link && { type: 'person', name: link.person };
  }

  refusal(): string {
    return 'This chat account is not linked to anyone in Holdpoint. Run `holdpoint link`, and send the bot the code.';
  }
}
