import type { Command } from 'commander';

type Action = (...given: never[]) => unknown;

/** Makes actions of a module's functions, which take a command's arguments and then the command. It is loaded on use. */
export const lazily =
  <Name extends string>(load: () => Promise<Record<Name, Action>>) =>
  (name: Name) =>
    async function (this: Command): Promise<void> {
      await (await load())[name](...([...(this.processedArgs as unknown[]), this] as never[]));
    };
