import { Controller } from '@nestjs/common';
import { Authority } from '../callers';
import { Directories } from '../directory';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { TokenSignIn } from './token-sign-in';
import { assertWayIn, issueToken, revokeToken } from './tokens';

@Controller()
export class TokensController {
  constructor(
    private readonly authority: Authority,
    private readonly directories: Directories,
    private readonly redaction: Redaction,
    private readonly signIn: TokenSignIn,
  ) {}

  @Route('issueToken')
  async issueToken(@Input() { caller, body }: Call<'issueToken'>): Answered<'issueToken'> {
    const { label } = await this.redaction.mask(caller, { label: body.label });
    return this.authority.change(caller, issueToken, { ...body, label });
  }

  @Route('listTokens')
  async tokens(@Input() { caller, query }: Call<'listTokens'>): Answered<'listTokens'> {
    const page = await this.directories.of(caller.workspace).page('token', { ...query, newestFirst: true });
    return { ...page, items: await this.signIn.withUse(caller, page.items) };
  }

  @Route('revokeToken')
  revokeToken(@Input() { caller, params }: Call<'revokeToken'>): Answered<'revokeToken'> {
    return this.authority.change(caller, async (unit, origin) => {
      const refusal =
        'That is the last token of any admin, so nobody could get in again. Issue another first.';
      await assertWayIn(unit, ({ id }) => id === params.id, refusal);
      return revokeToken(unit, origin, params.id);
    });
  }
}
