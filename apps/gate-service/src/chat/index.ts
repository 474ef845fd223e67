import { Module } from '@nestjs/common';
import { GatesModule } from '../gates';
import { ImagesModule } from '../images';
import { AccountCallsController } from './account-calls.controller';
import { Audiences } from './audiences';
import { CardsController } from './cards.controller';
import { ChatAccounts } from './chat-accounts';
import { ChatLinksController } from './links.controller';
import { NotificationsController } from './notifications.controller';

export { unlink } from './links';

/** Chat accounts and devices, each person's choice of them, and what a notifier needs for its cards. */
@Module({
  imports: [GatesModule, ImagesModule],
  controllers: [ChatLinksController, AccountCallsController, CardsController, NotificationsController],
  providers: [ChatAccounts, Audiences],
})
export class ChatModule {}
