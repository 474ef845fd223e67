import { hasMask, isKnownEvent, type LoggedEvent, type Rule, type Ruling } from '@holdpoint/contracts';
import { isLooserThan, matchesByName } from '@holdpoint/policy';
import { brokenPromise, type Fault } from '../fault';

type Request = LoggedEvent<'holdpoint.gate.requested.v1'>['data'];

/**
 * Finds a call that was ruled more loosely than the workspace's rules allowed. A condition reads the raw call, which
 * the log does not have, so whether one was true is taken from the ruling.
 */
export class RulesInForce {
  private saved: { version: number; rules: Rule[] } = { version: 0, rules: [] };

  check(event: LoggedEvent): Fault | undefined {
    const { type } = event;
    if (event.type === 'holdpoint.rules.saved.v1') this.saved = event.data;
    // A newer form of the event has replaced them with rules that are not known here.
    if (type.startsWith('holdpoint.rules.') && !isKnownEvent({ type }))
      this.saved = { version: 0, rules: [] };
    if (event.type !== 'holdpoint.gate.requested.v1') return undefined;
    let broken: string | undefined;
    try {
      broken = this.breachIn(event.data);
    } catch {
      broken = "cannot be held against the workspace's rules: an event lacks the fields of its type";
    }
    return broken ? brokenPromise(event, broken) : undefined;
  }

  private breachIn(request: Request): string | undefined {
    const { version, rules } = this.saved;
    const { ask, ruling } = request;
    if (rules.length === 0 || (ask.kind !== 'tool' && ask.kind !== 'workflow')) return undefined;
    if (ruling.workspace?.version !== version)
      return `is not ruled under version ${version} of the workspace's rules, which was in force`;

    const number = ruling.workspace.rule;
    if (number !== null)
      return meets(ruling, rules[number - 1]!)
        ? undefined
        : `is ruled more loosely than workspace rule ${number}`;
    const names = ask.kind === 'tool' ? [ask.name, ask.server] : [ask.workflow, ask.step];
    if (names.some(hasMask)) return undefined;
    const missed = rules.findIndex((rule) => matchesByName(rule, request));
    return missed === -1 ? undefined : `passes by workspace rule ${missed + 1}, which matches it`;
  }
}

function meets({ outcome, terms }: Ruling, rule: Rule): boolean {
  if (outcome === 'deny') return true;
  const { approvers, quorum = 1, barOwner } = rule;
  return (
    !isLooserThan(outcome, rule) &&
    terms.quorum >= quorum &&
    (terms.barOwner || !barOwner) &&
    (!approvers || terms.approvers?.every((name) => approvers.includes(name)) === true)
  );
}
