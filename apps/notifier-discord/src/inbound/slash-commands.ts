import {
  type APIApplicationCommandBasicOption,
  type APIChatInputApplicationCommandInteractionData,
  ApplicationCommandOptionType,
  ApplicationIntegrationType,
  InteractionContextType,
  type RESTPutAPIApplicationCommandsJSONBody,
} from '@discordjs/core';
import { BOT_COMMANDS } from '@holdpoint/cards';

/** One field for each word of a hint such as `ID [note]` or `[all|tool|workflow]`. */
function optionsOf(hint?: string): APIApplicationCommandBasicOption[] {
  return (hint?.split(' ') ?? []).map((word) => {
    const name = word.replace(/[[\]]/g, '').toLowerCase();
    const option = { type: ApplicationCommandOptionType.String, required: !word.startsWith('[') } as const;
    if (!name.includes('|'))
      return { ...option, name, description: `${option.required ? 'The' : 'Your'} ${name}` };
    const choices = name.split('|').map((value) => ({ name: value, value }));
    return { ...option, name: 'which', description: 'Which ones', choices };
  });
}

export const SLASH_COMMANDS = BOT_COMMANDS.map(({ name, description, hint }) => ({
  name,
  description,
  options: optionsOf(hint),
  contexts: [InteractionContextType.Guild, InteractionContextType.BotDM],
  integration_types: [ApplicationIntegrationType.GuildInstall],
})) satisfies RESTPutAPIApplicationCommandsJSONBody;

/** The command as one line. Discord gives its fields in the order in which they were filled. */
export function commandLine({ name, options = [] }: APIChatInputApplicationCommandInteractionData): string {
  const fields = SLASH_COMMANDS.find((command) => command.name === name)?.options ?? [];
  const placeOf = (option: { name: string }) => fields.findIndex((field) => field.name === option.name);
  const values = options
    .toSorted((one, other) => placeOf(one) - placeOf(other))
    .flatMap((option) => ('value' in option ? String(option.value) : []));
  return [`/${name}`, ...values].join(' ');
}
