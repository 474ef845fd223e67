interface Resource {
  onApplicationShutdown?(): unknown;
  close?(): unknown;
}

/**
 * Closes the providers that Nest leaves open, such as a database pool. When a provider's factory throws, Nest
 * returns no application to close; when an `onModuleDestroy` throws, it runs no later hook.
 */
export class Orphans {
  private readonly made: unknown[] = [];
  private state: 'building' | 'built' | 'failed' = 'building';

  /** For Nest's `instanceDecorator`. */
  readonly note = (instance: unknown): unknown => {
    if (this.state === 'building') this.made.push(instance);
    // Factories run side by side, so one may finish after another has failed.
    else if (this.state === 'failed') void this.closeOne(instance);
    return instance;
  };

  markBuilt(): void {
    this.state = 'built';
  }

  async close(): Promise<void> {
    if (this.state === 'building') this.state = 'failed';
    await Promise.all(this.made.map((instance) => this.closeOne(instance)));
  }

  private async closeOne(instance: unknown): Promise<void> {
    const resource = instance as Resource | undefined;
    try {
      if (resource?.onApplicationShutdown) await resource.onApplicationShutdown();
      // The provider whose hook would have closed it may never have been made.
      else if (this.state === 'failed') await resource?.close?.();
    } catch {
      // The earlier failure is the one to report.
    }
  }
}
