import { client } from '../api/client';
import { useOnce } from '../api/queries';
import { session, sessionChanges } from '../api/session';
import { Form, Field } from '../ui/form';
import { Copyable, Failure } from '../ui/parts';
import logo from './logo.svg';

/** Shown at whatever address was asked for, so that a card's link opens once the person has signed in. */
export function SignIn({ linkFailure }: { linkFailure: Error | null }) {
  const signIn = useOnce(async (token: string) => {
    session.set(await client.signIn({ token }));
    sessionChanges.postMessage('in');
  });
  return (
    <main className="door">
      <div className="stack">
        <header>
          <img src={logo} alt="" width={40} height={40} />
          <h1>Sign in to Holdpoint</h1>
          <p className="faint">Where agents wait for a person before they act.</p>
        </header>
        <Form className="card stack" onSend={(entries) => signIn.mutate(entries.text('token'))}>
          <Failure error={signIn.error ?? linkFailure} />
          <p>Run this for a link that signs you in:</p>
          <Copyable text="holdpoint open" label="the command" />
          <p className="or">or</p>
          <Field label="Your token" hint="An admin gave it to you when they added you.">
            <input name="token" type="password" autoComplete="current-password" required />
          </Field>
          <button className="primary" disabled={signIn.isPending}>
            Sign in
          </button>
        </Form>
      </div>
    </main>
  );
}
