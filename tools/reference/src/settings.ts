import { type Service, SERVICES } from '@holdpoint/catalogue';
import { loadDefinition } from '@holdpoint/installation';
import { LauncherSettings } from '@holdpoint/launcher';
import * as service from '@holdpoint/service';
import { z } from 'zod';
import { ClientSettings, CommandSettings } from './direct-settings';
import { type Variable, variablesOf } from './variables';

export interface Section {
  title: string;
  note?: string;
  variables: Variable[];
}

const HEAD = `# Settings

<!-- Written by \`npm run generate\`, from the settings schemas. Edit those. -->

Settings are environment variables. A service checks its own as it starts, and names every one that is at fault. An empty variable is unset. For any that a service reads, \`NAME_FILE\` may name a file that holds \`NAME\`.

"Required" is for a service that runs alone. \`holdpoint up\` supplies the servers and the keys, and runs a notifier only if it has its token, URL or key. [Tracing](tracing.md) takes the standard \`OTEL_\` variables.`;

export async function variablesOfServices(): Promise<Map<Service, Variable[]>> {
  const found = new Map<Service, Variable[]>();
  for (const each of SERVICES) found.set(each, variablesOf((await loadDefinition(each)).settings));
  return found;
}

export async function settingsSections(): Promise<Section[]> {
  const common = Object.entries(service).flatMap(([name, schema]) =>
    name.endsWith('Settings') && schema instanceof z.ZodType ? variablesOf(schema) : [],
  );
  const services = [...(await variablesOfServices())].map(([{ name }, variables]) => ({
    title: name,
    variables,
  }));

  const readersOf = ({ name }: Variable) =>
    services.filter(({ variables }) => variables.some((each) => each.name === name));
  const shared = services
    .flatMap(({ variables }) => variables)
    .filter((each) => readersOf(each).length > services.length / 2);
  const notes = once(shared).map((variable) => {
    const others = services.filter((each) => !readersOf(variable).includes(each));
    return (
      others.length > 0 &&
      `\`${variable.name}\` is not read by ${others.map(({ title }) => title).join(' or ')}.`
    );
  });
  return [
    {
      title: 'Every service',
      variables: once([...shared, ...common]),
      note: notes.filter(Boolean).join(' '),
    },
    ...services.map(({ title, variables }) => ({
      title,
      variables: variables.filter((each) => !shared.includes(each)),
    })),
    { title: 'The command', variables: [CommandSettings, LauncherSettings].flatMap(variablesOf) },
    { title: 'The command and the SDKs', variables: variablesOf(ClientSettings) },
  ].filter(({ variables }) => variables.length > 0);
}

const once = (variables: Variable[]) => [...new Map(variables.map((each) => [each.name, each])).values()];

export function settingsPage(sections: Section[]): string {
  const bare = sections.flatMap(({ variables }) => variables).filter(({ description }) => !description);
  if (bare.length > 0)
    throw new Error(
      `Add .describe('One sentence.') to the schema of ${bare.map(({ name }) => name).join(', ')}.`,
    );
  const parts = sections.flatMap(({ title, variables, note }) => [
    `## ${title}`,
    ['| Variable | Default | Meaning |', '| - | - | - |', ...variables.map(rowOf)].join('\n'),
    note,
  ]);
  return [HEAD, ...parts].filter(Boolean).join('\n\n');
}

function rowOf({ name, isRequired, fallback, description = '' }: Variable): string {
  const unset = isRequired ? 'required' : fallback ? `\`${fallback}\`` : '';
  return `| \`${name}\` | ${unset} | ${description.replaceAll('|', '\\|')} |`;
}
