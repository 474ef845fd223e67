import type { PolicyVersion } from '@holdpoint/client';
import { nameOf } from '@holdpoint/console';
import { useQuery } from '@tanstack/react-query';
import { Link, useSearchParams } from 'wouter';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { Action } from '../ui/dialog';
import { Awaited, Callout, More, PageHead, Section } from '../ui/parts';
import { Text } from '../ui/text';
import { Ago } from '../ui/time';
import { useDraft } from './policy-draft';
import { Changes, PolicyEditor, SAVE_EFFECT } from './policy-editor';
import { PolicyTester } from './policy-tester';
import { textOfPolicy } from './policy-text';
import { RulesAbove } from './rules';
import { AdminOnly } from './shared';

export function PolicyPage({ agent }: { agent: string }) {
  const [search, setSearch] = useSearchParams();
  const versions = usePages(['settings', 'versions', agent], (cursor) =>
    client.listPolicyVersions(agent, { cursor, limit: 10 }),
  );
  const newest = versions.items?.[0];
  const asked = Number(search.get('version')) || undefined;
  const isOld = asked !== undefined && asked !== newest?.version;
  const old = useQuery({
    queryKey: ['policy', agent, asked],
    queryFn: () => client.getPolicy(agent, { version: asked }),
    enabled: isOld,
  });
  const [draft, setDraft] = useDraft(agent);
  const shown = isOld ? old.data : newest;
  if (!newest || !shown) return <Awaited error={versions.error ?? old.error} />;

  const restore = () => client.restorePolicy(agent, { version: shown.version }).then(() => setSearch({}));
  return (
    <div className="gate">
      <PageHead
        title={`Policy of ${agent}`}
        about="The first rule that matches wins. Danger always goes to a person."
      />
      <div className="stack main">
        <RulesAbove />
        {isOld ? (
          <>
            <Callout tone="plain" icon="clock">
              Version {shown.version}, marked with how it differs from version {newest.version}, which is in
              force.
            </Callout>
            <Changes from={textOfPolicy(newest)} to={textOfPolicy(shown)} />
            <AdminOnly>
              <div className="row">
                <Action
                  label="Restore"
                  title={`Restore version ${shown.version}?`}
                  look="primary"
                  send={restore}
                >
                  <p>It is saved as a new version. {SAVE_EFFECT}</p>
                </Action>
              </div>
            </AdminOnly>
          </>
        ) : (
          <PolicyEditor policy={newest} draft={draft} setDraft={setDraft} />
        )}
        <PolicyTester agent={agent} text={draft && !isOld ? draft.text : textOfPolicy(shown)} />
      </div>
      <div className="side">
        <Section title="Versions">
          <ol className="versions">
            {versions.items?.map((each) => (
              <Version key={each.version} of={each} shown={shown.version} isNewest={each === newest} />
            ))}
          </ol>
          <More of={versions} />
        </Section>
      </div>
    </div>
  );
}

function Version({ of, shown, isNewest }: { of: PolicyVersion; shown: number; isNewest: boolean }) {
  const { agent, version, savedBy, savedAt, restoredFrom } = of;
  const href = `/settings/agents/${agent}${isNewest ? '' : `?version=${version}`}`;
  return (
    <li>
      <Link href={href} aria-current={version === shown}>
        Version {version}
      </Link>
      {isNewest && <span className="good"> · in force</span>}
      <small>
        {restoredFrom ? `Restored from ${restoredFrom}` : 'Saved'} by <Text of={nameOf(savedBy)} />,{' '}
        <Ago time={savedAt} />
      </small>
    </li>
  );
}
