import { Module } from '@nestjs/common';
import { MaskingModule } from '../masking';
import { TokenSignIn } from './token-sign-in';
import { TokensController } from './tokens.controller';

export { TOKEN_TABLES } from './tables';
export { assertWayIn, isOwnAdmin, issueToken, revokeToken, revokeTokensOf, workingTokensOf } from './tokens';

/** Issuing, revoking and signing in with tokens. */
@Module({ imports: [MaskingModule], controllers: [TokensController], providers: [TokenSignIn] })
export class TokensModule {}
