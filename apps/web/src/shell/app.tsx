import { useEffect, useState } from 'react';
import { client, isProblem } from '../api/client';

import { forgetSession, MeContext, session, sessionChanges } from '../api/session';
import { useStore } from '../api/store';
import { Shell } from './shell';
import { SignIn } from './sign-in';

const RETRY_MS = 2000;

/** Spends the code of a sign-in link, which leaves the address bar and the history before anything is sent. */
async function followLink(): Promise<void> {
  if (location.pathname !== '/sign-in') return;
  const code = location.hash.slice(1);
  history.replaceState(null, '', '/');
  if (!code) return;
  await client.signIn({ code });
  sessionChanges.postMessage('in');
}

export function App() {
  const me = useStore(session);
  const [failure, setFailure] = useState<Error | null>(null);
  const [isAway, setAway] = useState(false);

  useEffect(() => {
    const identify = (): Promise<unknown> =>
      client.getMe().then(
        (known) => session.set(known),
        (error: unknown) => {
          if (isProblem(error, 'unauthenticated')) return forgetSession();
          setAway(true);
          return setTimeout(() => void identify(), RETRY_MS);
        },
      );
    sessionChanges.onmessage = identify;
    void followLink().catch(setFailure).then(identify);
  }, []);
  useEffect(() => {
    if (me) setFailure(null);
  }, [me]);

  if (me === null) return <SignIn linkFailure={failure} />;
  if (me === undefined) {
    return (
      <main className="door">
        <p className="loading" role="status">
          {isAway ? 'Holdpoint does not answer. Trying again…' : 'Loading…'}
        </p>
      </main>
    );
  }
  return (
    <MeContext value={me}>
      <Shell key={me.id} />
    </MeContext>
  );
}
