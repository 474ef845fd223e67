// The two ways in which agents take hooks: among the user's own settings, or in a file that is ours alone.
import { rmSync } from 'node:fs';
import { CliError } from '@holdpoint/contracts/cli-error';
import { isOurCommand } from './hook-command';
import type { Installer } from './installer';
import { changeSettings, readSettings, readText, writeText } from './settings-file';

type HookFiles = Pick<Installer, 'rehearse' | 'install' | 'uninstall' | 'isInstalled' | 'commandsIn'>;

export function amongSettings(
  name: string,
  hooksFor: (command: string) => Record<string, object>,
): HookFiles {
  return {
    rehearse(file, command) {
      readSettings(file, name).with(hooksFor(command));
      return {};
    },
    install: (file, command) => changeSettings(file, name, (settings) => settings.with(hooksFor(command))),
    uninstall: (file) => changeSettings(file, name, (settings) => settings.withoutOurs()),
    isInstalled: (file, command) => readSettings(file, name).has(hooksFor(command)),
    commandsIn: (file) => readSettings(file, name).ourCommands,
  };
}

/** `textFor` must give the command as a JSON string. */
export function inOwnFile(name: string, textFor: (command: string) => string): HookFiles {
  const commandsIn = (file: string) =>
    (readText(file).match(/"(?:[^"\\\n]|\\["\\])*"/g) ?? [])
      .map((quoted) => quoted.slice(1, -1).replace(/\\(.)/g, '$1'))
      .filter((text) => isOurCommand(name, text));
  const isInstalled = (file: string, command: string) => readText(file) === textFor(command);
  return {
    commandsIn,
    isInstalled,
    rehearse(file) {
      if (!readText(file).trim() || commandsIn(file).length > 0) return {};
      throw new CliError(
        'invalid',
        `${file} is not Holdpoint's. It was left as it is: move it, and try again.`,
      );
    },
    install(file, command) {
      if (isInstalled(file, command)) return false;
      writeText(file, textFor(command));
      return true;
    },
    uninstall(file) {
      if (commandsIn(file).length === 0) return false;
      rmSync(file);
      return true;
    },
  };
}

/** For `Installer.verdictIn`, where any answer that is no deny lets the call go on. */
export const verdictBy =
  <Output>(denialIn: (output: Output) => string | false | undefined): Installer['verdictIn'] =>
  (stdout) => {
    try {
      const reason = denialIn(JSON.parse(stdout) as Output);
      return reason ? { decision: 'deny', reason } : { decision: 'allow', reason: '' };
    } catch {
      return undefined;
    }
  };
