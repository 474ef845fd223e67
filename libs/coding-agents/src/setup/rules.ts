import type { Rule } from '@holdpoint/contracts';

/** Allows built-in tools, given as words, whose names are too common for the preset to trust in any agent. */
export const allowing = (tools: string, description: string): Rule => ({
  when: `server == '' && tool in ${JSON.stringify(tools.trim().split(/\s+/))}`,
  ruling: 'allow',
  description,
});
