import type { Consequences, Holdpoint } from '@holdpoint/client';
import { bad, count, faint, fieldOf, idOf, indented, type Line, line, warning } from '@holdpoint/console';
import type { PlannedChange } from '@holdpoint/contracts';
import { type Command, Option } from 'commander';
import { agrees, canAsk, CliError, outputOf } from '../frame';

export const yesOption = (): Option => new Option('-y, --yes', 'Do not ask, whatever it affects');

/** Lists what a change to a person or a group would affect. Only someone at a terminal is asked whether to go on. */
export async function announce(client: Holdpoint, change: PlannedChange, cli: Command): Promise<void> {
  const consequences = await client.getConsequences(change);
  const lines = linesOf(consequences);
  if (lines.length === 0) return;
  outputOf(cli).aside({ consequences }, [warning('This affects:'), ...indented(lines)]);
  if (isAsked(cli)) await confirm();
}

export const isAsked = (cli: Command): boolean => canAsk(outputOf(cli)) && !cli.opts().yes;

export async function confirm(): Promise<void> {
  if (!(await agrees('Go ahead? [y/N] '))) throw new CliError('refused', 'Nothing was changed.');
}

function linesOf({ rules, workspaceRules, gates, gateCount, agents }: Consequences): Line[] {
  const fateOf = (stuck: string | null) => (stuck ? bad(stuck) : 'loses an approver');
  const unlisted = gateCount - gates.length;
  return [
    ...fieldOf('Rules', [
      ...workspaceRules.map(({ rule, stuck }) => line(`workspace rule ${rule}: `, fateOf(stuck))),
      ...rules.map(({ agent, policy, rule, stuck }) =>
        line(`agent ${agent}, ${policy} rule ${rule}: `, fateOf(stuck)),
      ),
    ]),
    ...fieldOf('Gates', [
      ...gates.map((gate) =>
        line(idOf(gate), ` of agent ${gate.agent}: `, gate.stuck ? bad(gate.stuck) : 'loses a vote'),
      ),
      ...(unlisted > 0 ? [line(`and ${count(unlisted, 'other')}`)] : []),
      ...(gates.some(({ stuck }) => stuck)
        ? [faint('Afterwards: holdpoint reassign --stuck --to NAME --reason TEXT')]
        : []),
    ]),
    ...fieldOf('Agents', [
      ...agents.map((agent) => line(`${agent} loses its owner, so its cards go to the admins`)),
      ...(agents.length > 0 ? [faint('Afterwards: holdpoint agents change AGENT --owner NAME')] : []),
    ]),
  ];
}
