import { printYaml, readConfigText } from '@holdpoint/console/policy-text';
import { Config, type FieldError, type Rule } from '@holdpoint/contracts';
import type { CliError } from '@holdpoint/contracts/cli-error';
import { checkConfig, policyOfEntry } from '@holdpoint/policy';
import { nameOf, parseFile } from './parse';
import type { PolicyFile } from './policy-file';
import { readBytes } from './text';

export interface ConfigFile {
  name: string;
  config: Config;
  /** Points each error at its place in the file. */
  locate(errors: FieldError[]): CliError;
}

export async function readConfigFile(path: string): Promise<ConfigFile> {
  return parseConfigFile(nameOf(path), await readBytes(path, 'holdpoint export'));
}

/** Checks its shape. The rest is the server's to check, since only that knows what an export has masked. */
export function parseConfigFile(name: string, bytes: Uint8Array): ConfigFile {
  const { value: config, locate } = parseFile(name, bytes, readConfigText, Config);
  return { name, config, locate };
}

/** What can be tried on an agent's past calls: a policy file, or a workspace's with its rules. */
export type Draft = Pick<PolicyFile, 'name' | 'change' | 'locate'> & { rules?: Rule[] };

export function draftFor(agent: string, file: ConfigFile): Draft {
  const { name, config } = file;
  const errors = checkConfig(config);
  if (errors.length > 0) throw file.locate(errors);
  const entry = config.agents?.find((each) => each.name === agent);
  const change = entry?.policy || entry?.preset ? policyOfEntry(entry) : {};
  return { name, change, rules: config.rules, locate: (errors) => file.locate(errors) };
}

/** A file that reads back as the same configuration. */
export const printConfig = (config: Config): string =>
  Object.entries(Config.parse(config))
    .map(([section, entries]) => printYaml({ [section]: entries }, { shortLists: true }))
    .join('\n');

/**
 * A webhook's URL may be a secret, so a file can name a variable in its place, or in part of it. Nothing else is
 * filled in: a variable must not be able to change a rule or a name that was reviewed.
 */
export function withVariables(file: ConfigFile, env: NodeJS.ProcessEnv): Config {
  const { config } = file;
  const errors: FieldError[] = [];
  const webhooks = config.webhooks?.map((webhook, index) => ({
    ...webhook,
    url: webhook.url.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const value = env[name]?.trim() ?? '';
      if (!value)
        errors.push({ path: ['webhooks', index, 'url'], message: `needs the variable ${name}; set it` });
      return value;
    }),
  }));
  if (errors.length > 0) throw file.locate(errors);
  return { ...config, webhooks };
}
