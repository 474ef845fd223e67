import type { Command } from 'commander';
import { addList, addRemove, CliError, connect, examples, outputOf } from '../frame';

export function addMaskingCommands(program: Command): void {
  const masking = program.command('masking').description("Manage the workspace's own secret patterns");

  addList(
    masking,
    'List the patterns',
    async function* (client) {
      yield* (await client.getMasking()).patterns;
    },
    { NAME: ({ name }) => name, PATTERN: ({ pattern }) => pattern },
    'patterns',
  );

  masking
    .command('add')
    .description('Mask whatever matches a pattern, from now on')
    .argument('<name>', 'Shown in the mask')
    .argument('<pattern>', 'In RE2 syntax. If it has a group, only the first group is masked.')
    .addHelpText('after', examples("holdpoint masking add billing-key 'bk_[0-9a-f]{32}'"))
    .action(async (name: string, pattern: string, _options, cli: Command) => {
      const client = await connect(cli);
      const { patterns } = await client.getMasking();
      if (patterns.some((each) => each.name === name)) {
        throw new CliError(
          'conflict',
          `There is a pattern named "${name}" already. Remove it, or choose another name.`,
        );
      }
      await client.saveMasking({ patterns: [...patterns, { name, pattern }], replaces: patterns });
      outputOf(cli).done({ name, pattern }, 'Added', ` ${name}`);
    });

  addRemove(masking, 'Remove a pattern', async (client, name) => {
    const { patterns } = await client.getMasking();
    const others = patterns.filter((each) => each.name !== name);
    if (others.length === patterns.length) {
      throw new CliError('notFound', `No pattern is named "${name}". See \`holdpoint masking list\`.`);
    }
    await client.saveMasking({ patterns: others, replaces: patterns });
  });
}
