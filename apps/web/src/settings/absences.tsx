import { useId } from 'react';
import { client } from '../api/client';
import { usePages } from '../api/queries';
import { useMe, useRole } from '../api/session';
import { Action } from '../ui/dialog';
import { type Entries, Field } from '../ui/form';
import { Empty, PageHead } from '../ui/parts';
import { Table } from '../ui/table';
import { Text } from '../ui/text';
import { Moment } from '../ui/time';
import { useNames } from './picker';
import { Remove } from './shared';

/** Only an auditor may list people. Anyone else types the name. */
function Suggestions({ id }: { id: string }) {
  const { data: names = [] } = useNames('people');
  return (
    <datalist id={id}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

export function Absences() {
  const absences = usePages(['settings', 'absences'], (cursor) => client.listAbsences({ cursor }));
  const [me, isAdmin, isAuditor, list] = [useMe(), useRole('admin'), useRole('auditor'), useId()];
  const set = (entries: Entries) =>
    client.setAbsence(entries.optional('person') ?? me.name, {
      cover: entries.text('cover'),
      // With no zone, a time is the browser's own.
      until: new Date(`${entries.text('day')}T23:59:59.999`),
    });
  const name = { required: true, autoComplete: 'off', autoCapitalize: 'off', list };
  return (
    <>
      <PageHead title="Away" about="A cover gets the cards of someone who is away, and may decide for them.">
        <Action label="Name a cover" title="Name a cover" look="primary" send={set}>
          {isAdmin && (
            <Field label="Who is away">
              <input name="person" defaultValue={me.name} {...name} />
            </Field>
          )}
          <Field label="Cover" hint="An approver's name or email. The two share one vote.">
            <input name="cover" {...name} />
          </Field>
          <Field label="Last day away" hint="It starts now, and takes in the gates that are waiting.">
            <input name="day" type="date" required max="9999-12-31" />
          </Field>
          {isAuditor && <Suggestions id={list} />}
        </Action>
      </PageHead>
      <Table
        of={absences}
        empty={
          <Empty icon="people" title="Nobody is away">
            <p>Name a cover before you leave, so that no gate waits for you.</p>
          </Empty>
        }
        columns={{
          Away: ({ person }) => <Text of={person} />,
          Cover: ({ cover }) => <Text of={cover} />,
          Until: ({ until }) => <Moment time={until} />,
          Actions: ({ person }) =>
            (isAdmin || person === me.name) && (
              <Remove
                label="End"
                what={`the absence of ${person}`}
                effect="The cover can no longer decide for them. Votes that were given still count."
                send={() => client.endAbsence(person)}
              />
            ),
        }}
      />
    </>
  );
}
