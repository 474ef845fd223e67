/**
 * Nest runs the providers' `onModuleInit` side by side, and gives up at the first that fails. One that was stopped
 * then would go on to start its timers, and the process would neither serve nor exit.
 */
export class InitHooks {
  private readonly running: unknown[] = [];

  /** For Nest's `instanceDecorator`. */
  watch(instance: unknown): unknown {
    const provider = instance as { onModuleInit?: () => unknown } | undefined;
    const hook = provider?.onModuleInit?.bind(provider);
    if (provider && hook) {
      provider.onModuleInit = () => {
        this.running.push(hook());
        return this.running.at(-1);
      };
    }
    return instance;
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.running);
  }
}
