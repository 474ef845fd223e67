/** For `command.addHelpText('after', …)`. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((example) => `  ${example}`).join('\n')}`;
