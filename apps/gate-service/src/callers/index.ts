import { Global, Module } from '@nestjs/common';
import { Authenticator } from './authenticator';
import { Authority } from './authority';
import { Passes } from './passes';
import { SignInMethods } from './sign-in';

export * from './caller';
export { endInvitations, endPassesOf, PASS_TABLES, Passes } from './passes';
export { hashToken, newPassword, newToken } from './secrets';
export * from './sign-in';
export { VOUCH_TABLES, vouchedUntil } from './vouches';
export { Authenticator, Authority };

/** Who sent a request, and whether they still may when it commits. */
@Global()
@Module({
  providers: [SignInMethods, Authenticator, Authority, Passes],
  exports: [SignInMethods, Authenticator, Authority, Passes],
})
export class CallersModule {}
