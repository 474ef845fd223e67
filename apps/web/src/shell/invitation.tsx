import type { Me } from '@holdpoint/client';
import { useOnce } from '../api/queries';
import { signInWith } from '../api/session';
import { Callout, Failure } from '../ui/parts';
import { Text } from '../ui/text';
import { Door } from './door';

/** It takes a press, so that a mail scanner or a chat's preview does not spend the link. */
export function Invitation({ code, me, onDone }: { code: string; me: Me | null; onDone: () => void }) {
  const accept = useOnce(async () => {
    await signInWith({ code });
    onDone();
  });
  return (
    <Door title="You are invited to Holdpoint">
      <div className="card stack">
        <Failure error={accept.error} />
        <p>This link works once. Accept it on the device that you will decide from.</p>
        {me && (
          <Callout tone="warning" icon="warning">
            <Text
              of={`You are signed in as ${me.name}. Accepting signs you in as the person who was invited.`}
            />
          </Callout>
        )}
        <button className="primary" disabled={accept.isPending} onClick={() => accept.mutate()}>
          Accept and sign in
        </button>
        {(me || accept.error) && <button onClick={onDone}>Leave it</button>}
      </div>
    </Door>
  );
}
