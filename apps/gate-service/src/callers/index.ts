import { Global, Module } from '@nestjs/common';
import { Authenticator } from './authenticator';
import { Authority } from './authority';
import { Passes } from './passes';
import { SignInMethods } from './sign-in';

export {
  type Caller,
  canSee,
  hasRole,
  lackOfRole,
  meOf,
  originOf,
  outOfReach,
  type Proof,
  rootOf,
  visibleAgents,
} from './caller';
export { PASS_TABLES, Passes } from './passes';
export { hashToken, newPassword } from './secrets';
export { type Credential, type ProofHolder, type SignInMethod, SignInMethods } from './sign-in';
export { Authenticator, Authority };

/** Who sent a request, and whether they still may when it commits. */
@Global()
@Module({
  providers: [SignInMethods, Authenticator, Authority, Passes],
  exports: [SignInMethods, Authenticator, Authority, Passes],
})
export class CallersModule {}
