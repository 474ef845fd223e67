interface Resource {
  onApplicationShutdown?(): unknown;
  close?(): unknown;
}

/**
 * When one provider's factory throws, Nest returns no application, and so no way to close the providers that it
 * had already made, such as a database pool. This keeps track of them.
 */
export class Orphans {
  private made: unknown[] | undefined = [];
  private hasFailed = false;

  /** For Nest's `instanceDecorator`. */
  readonly note = (instance: unknown): unknown => {
    // Factories run side by side, so one may finish after the failure.
    if (this.hasFailed) void close(instance);
    else this.made?.push(instance);
    return instance;
  };

  /** The application exists, and its hooks close its providers. */
  forget(): void {
    this.made = undefined;
  }

  async close(): Promise<void> {
    this.hasFailed = true;
    await Promise.all(this.made?.map(close) ?? []);
  }
}

async function close(instance: unknown): Promise<void> {
  const resource = instance as Resource | undefined;
  try {
    await (resource?.onApplicationShutdown ? resource.onApplicationShutdown() : resource?.close?.());
  } catch {
    // The failure to start is the one to report.
  }
}
