import { count, nameOf } from '@holdpoint/console';
import { printYaml } from '@holdpoint/console/policy-text';
import { useQuery } from '@tanstack/react-query';
import { Link, useSearchParams } from 'wouter';
import { client } from '../api/client';
import { Block } from '../gate/block';
import { Awaited, Callout, Empty, PageHead } from '../ui/parts';
import { Lines, linesOf, Text } from '../ui/text';
import { Ago } from '../ui/time';

const useRules = (version?: number) =>
  useQuery({
    queryKey: ['settings', 'rules', version],
    queryFn: ({ signal }) => client.getWorkspaceRules({ version, signal }),
  });

export function Rules() {
  const [search] = useSearchParams();
  const { data: shown, error } = useRules(Number(search.get('version')) || undefined);
  const newest = useRules().data;
  if (!shown) return <Awaited error={error} />;
  const { version, rules, savedBy, savedAt } = shown;
  return (
    <>
      <PageHead
        title="Workspace rules"
        about="They come before every agent's own rules, and can only tighten them. No grant passes one."
      />
      {newest && newest.version > version && (
        <Callout tone="plain" icon="clock">
          <p>
            This is version {version}. <Link href="/settings/rules">Version {newest.version}</Link> is in
            force.
          </p>
        </Callout>
      )}
      {rules.length === 0 && (
        <div className="card">
          <Empty icon="tool" title="No workspace rules">
            <p>Each agent's own policy has the last word.</p>
          </Empty>
        </div>
      )}
      {rules.map((rule, index) => (
        <Block key={index} title={`Rule ${index + 1}`}>
          <pre>
            <Lines of={linesOf(printYaml(rule, { shortLists: true }).trimEnd())} />
          </pre>
        </Block>
      ))}
      <small>
        {savedBy && savedAt && (
          <>
            Version {version}, saved by <Text of={nameOf(savedBy)} />, <Ago time={savedAt} />.{' '}
          </>
        )}
        An admin changes them under <code>rules</code> in the file that <code>holdpoint export</code> writes
        and <code>holdpoint apply</code> takes.
      </small>
    </>
  );
}

/** Above an agent's policy, which would otherwise seem to be the whole story. */
export function RulesAbove() {
  const rules = useRules().data?.rules ?? [];
  if (rules.length === 0) return null;
  return (
    <Callout tone="plain">
      <p>
        The workspace has <Link href="/settings/rules">{count(rules.length, 'rule')}</Link> of its own.
        Nothing here can loosen {rules.length > 1 ? 'them' : 'it'}.
      </p>
    </Callout>
  );
}
