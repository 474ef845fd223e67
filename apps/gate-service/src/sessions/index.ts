import { Module } from '@nestjs/common';
import { InvitationsController } from './invitations.controller';
import { SessionSignIn } from './session-sign-in';
import { SessionsController } from './sessions.controller';

export { assertFromOurPage, cookieOf, setCookie } from './cookie';

/** Signing in to the web app and the command line, and inviting someone to. */
@Module({ controllers: [SessionsController, InvitationsController], providers: [SessionSignIn] })
export class SessionsModule {}
