// What a change to a person or a group affects, which is shown before the change is made.
import { shortId } from '@holdpoint/console';
import type { Consequences, PlannedChange } from '@holdpoint/contracts';
import { useQuery } from '@tanstack/react-query';
import { client } from '../api/client';
import type { Entries } from '../ui/form';
import { Callout, Failure } from '../ui/parts';
import { Text } from '../ui/text';

const affectsAny = ({ rules, workspaceRules, gateCount, agents }: Consequences) =>
  rules.length + workspaceRules.length + gateCount + agents.length > 0;

/** Holds back a form that is sent before it has listed what the change affects. */
export async function assertAffectedShown(entries: Entries, change: PlannedChange): Promise<void> {
  if (entries.text('affected') === JSON.stringify(change)) return;
  if (affectsAny(await client.getConsequences(change)))
    throw new Error('Nothing has changed yet. Read what this affects, above, and then send it again.');
}

/** Its links open beside the dialog, so that what was filled in stays. */
export function Affected({ by: change }: { by: PlannedChange }) {
  const { data, error } = useQuery({
    queryKey: ['settings', 'consequences', change],
    queryFn: ({ signal }) => client.getConsequences(change, { signal }),
    gcTime: 0,
  });
  if (!data && error) return <Failure error={error} />;
  if (!data || !affectsAny(data)) {
    return (
      <small role="status">
        {data ? 'No rule, pending gate or agent is affected.' : 'Looking for what this affects…'}
      </small>
    );
  }
  const { rules, workspaceRules, gates, gateCount, agents } = data;
  return (
    <div role="status" className="affected">
      <input type="hidden" name="affected" value={JSON.stringify(change)} />
      <Callout tone="warning" icon="warning">
        <strong>This affects:</strong>
        <ul>
          {workspaceRules.map(({ rule, stuck }) => (
            <li key={rule}>
              <a href="/settings/rules" target="_blank" rel="noreferrer">
                Workspace rule {rule}
              </a>{' '}
              <Text of={stuck ? `could not be met. ${stuck}` : 'loses an approver.'} />
            </li>
          ))}
          {rules.map(({ agent, policy, rule, stuck }) => (
            <li key={`${agent} ${policy} ${rule}`}>
              <a href={`/settings/agents/${agent}`} target="_blank" rel="noreferrer">
                Rule {rule} ({policy}) of {agent}
              </a>{' '}
              <Text of={stuck ? `could not be met. ${stuck}` : 'loses an approver.'} />
            </li>
          ))}
          {agents.length > 0 && (
            <li>Agents that lose their owner, so that their cards go to the admins: {agents.join(', ')}.</li>
          )}
          {gates.map(({ id, agent, stuck }) => (
            <li key={id}>
              <a href={`/history?idPrefix=${id}`} target="_blank" rel="noreferrer">
                Gate {shortId(id)} of {agent}
              </a>{' '}
              <Text of={stuck ? `would be stuck. ${stuck}` : 'loses a vote.'} />
            </li>
          ))}
          {gateCount > gates.length && <li>And {(gateCount - gates.length).toLocaleString()} more gates.</li>}
        </ul>
      </Callout>
    </div>
  );
}
