import type { Database } from '@holdpoint/database';
import type { Logger } from '@holdpoint/service';
import type { Channels } from './channels';
import type { GateService } from './gate-service';
import type { ChatPlatform, Platform } from './platform';
import type { Addresses } from './store/addresses';
import type { Posts } from './store/posts';
import type { Questions } from './store/questions';
import type { Views } from './store/views';

/** What the parts of one notifier share. */
export interface Context {
  /** As it is recorded in `via`. */
  name: string;
  platform: Platform;
  channels: Channels;
  /** As in the catalogue. It has no channels, so nothing is handed to a team there. */
  isPersonal: boolean;
  gates: GateService;
  database: Database;
  posts: Posts;
  addresses: Addresses;
  views: Views;
  questions: Questions;
  logger: Logger;
}

export type ChatContext = Omit<Context, 'platform'> & { platform: ChatPlatform };
