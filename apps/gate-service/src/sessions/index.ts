import { Module } from '@nestjs/common';
import { SessionSignIn } from './session-sign-in';
import { SessionsController } from './sessions.controller';

/** Signing in to the web app. */
@Module({ controllers: [SessionsController], providers: [SessionSignIn] })
export class SessionsModule {}
