import type { OnModuleDestroy, OnModuleInit } from '@nestjs/common';
import type { Logger } from './logger';
import { Repeater } from './repeater';

/** A provider whose `repeat` is called now and then, for as long as its service runs. */
export abstract class Background implements OnModuleInit, OnModuleDestroy {
  protected readonly repeater: Repeater;

  constructor(name: string, everyMs: number, logger: Logger) {
    this.repeater = new Repeater({ name, everyMs, logger, run: () => this.repeat() });
  }

  protected abstract repeat(): Promise<void>;

  onModuleInit(): void {
    this.repeater.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.repeater.stop();
  }
}
