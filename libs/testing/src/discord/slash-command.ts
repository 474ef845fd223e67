import type { Command } from './bodies';

/**
 * The interaction data for a typed command: a word for each option, and the rest for the last. Undefined where
 * Discord's client would not take the text as a command, and so sends it as a message.
 */
export function slashCommand(text: string, commands: Command[], context: 0 | 1): object | undefined {
  const [, name, tail = ''] = /^\/(\S+)\s*([^]*)$/.exec(text) ?? [];
  const command = commands.find((each) => each.name === name && each.contexts.includes(context));
  if (!command) return undefined;
  const options = [];
  let rest = tail;
  for (const option of command.options) {
    const value = option === command.options.at(-1) ? rest : (rest.split(/\s/)[0] ?? '');
    rest = rest.slice(value.length).trimStart();
    if (value ? option.choices?.every((choice) => choice.value !== value) : option.required) return undefined;
    // People fill options in any order, so a bot must not rely on it.
    if (value) options.unshift({ type: 3, name: option.name, value });
  }
  return rest ? undefined : { type: 1, name, ...(options.length > 0 && { options }) };
}
