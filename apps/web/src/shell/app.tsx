import { useEffect, useState } from 'react';
import { client } from '../api/client';
import { returnFromProvider } from '../api/company';
import { identify, MeContext, session, sessionChanges } from '../api/session';
import { useStore } from '../api/store';
import { announce } from '../ui/notices';
import { Text } from '../ui/text';
import { Invitation } from './invitation';
import { Shell } from './shell';
import { SignIn } from './sign-in';

/** Spends the code of a sign-in link, which leaves the address bar and the history before anything is sent. */
async function followLink(): Promise<void> {
  if (location.pathname === '/sign-in/callback') {
    await returnFromProvider();
    return sessionChanges.postMessage('in');
  }
  if (location.pathname !== '/sign-in') return;
  const code = location.hash.slice(1);
  history.replaceState(null, '', '/');
  if (!code) return;
  await client.signIn({ code });
  sessionChanges.postMessage('in');
}

/** Who is signed in once any link has been followed. Returns why the link failed, if that leaves nobody. */
async function arrive(onAway: () => void): Promise<Error | null> {
  const failure = await followLink().then(
    () => null,
    (error: Error) => error,
  );
  await identify(onAway);
  const me = session.get();
  if (!failure || !me) return failure;
  announce('link', <Text of={`${failure.message} You are still signed in as ${me.name}.`} />);
  return null;
}

function takeInvitation(): string {
  if (location.pathname !== '/invitation') return '';
  const code = location.hash.slice(1);
  history.replaceState(null, '', '/');
  return code;
}

export function App() {
  const [invitation, setInvitation] = useState(takeInvitation);
  const me = useStore(session);
  const [failure, setFailure] = useState<Error | null>(null);
  const [isAway, setAway] = useState(false);

  useEffect(() => {
    sessionChanges.onmessage = () => identify();
    void arrive(() => setAway(true)).then(setFailure);
  }, []);
  useEffect(() => {
    if (me) setFailure(null);
  }, [me]);

  if (invitation && me !== undefined)
    return <Invitation code={invitation} me={me} onDone={() => setInvitation('')} />;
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
