import { configLines, isRemoval, printConfig, readConfigFile, withVariables } from '@holdpoint/policy-file';
import type { Command } from 'commander';
import { confirm, isAsked } from '../access/consequences';
import { connect, locatedIn, outputOf } from '../frame';

export async function apply(path: string, command: Command): Promise<void> {
  const { dryRun, prune } = command.opts<{ dryRun?: boolean; prune?: boolean }>();
  const file = await readConfigFile(path);
  const config = withVariables(file, process.env);
  const client = await connect(command);
  const send = (isDry?: boolean) =>
    client.applyConfig({ ...config, prune, dryRun: isDry }).catch(locatedIn(file));

  if (prune && !dryRun && isAsked(command)) {
    const plan = await send(true);
    if (plan.changes.some(isRemoval)) {
      outputOf(command).aside(plan, configLines(plan));
      await confirm();
    }
  }
  const result = await send(dryRun);
  outputOf(command).result(result, configLines(result));
}

export async function print(command: Command): Promise<void> {
  const config = await (await connect(command)).exportConfig();
  const output = outputOf(command);
  if (output.json) output.result(config, []);
  // Written as it is, never wrapped or coloured: this is a file.
  else process.stdout.write(printConfig(config));
}
