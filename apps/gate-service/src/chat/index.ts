import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { ImagesModule } from '../images';
import { AccountCallsController } from './account-calls.controller';
import { Audiences } from './audiences';
import { CardsController } from './cards.controller';
import { ChatAccounts } from './chat-accounts';
import { ChatLinksController } from './links.controller';

export { unlink } from './links';

/** Chat accounts, and what a notifier needs for its cards. */
@Module({
  imports: [GatesModule, ImagesModule],
  controllers: [ChatLinksController, AccountCallsController, CardsController],
  providers: [ChatAccounts, Audiences],
})
export class ChatModule {}
