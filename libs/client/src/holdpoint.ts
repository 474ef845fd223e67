import type { LoggedEvent } from '@holdpoint/contracts';
import { HoldpointApi } from './api';
import { type EventOptions, followFeed } from './feed';

export class Holdpoint extends HoldpointApi {
  events(options: EventOptions = {}): AsyncGenerator<LoggedEvent> {
    return followFeed(this.transport, options);
  }
}
