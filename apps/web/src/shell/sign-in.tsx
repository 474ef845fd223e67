import { leaveForProvider, useCompany } from '../api/company';
import { useOnce } from '../api/queries';
import { signInWith } from '../api/session';
import { Form, Field } from '../ui/form';
import { Awaited, Copyable, Failure } from '../ui/parts';
import { Door } from './door';

/** Shown at whatever address was asked for, so that a card's link opens once the person has signed in. */
export function SignIn({ linkFailure }: { linkFailure: Error | null }) {
  const company = useCompany();
  const leave = useOnce(leaveForProvider);
  const signIn = useOnce((token: string) => signInWith({ token }));
  const withToken = (
    <Form className="stack" onSend={(entries) => signIn.mutate(entries.text('token'))}>
      <Field label="Your token" hint="An admin gave it to you when they added you.">
        <input name="token" type="password" autoComplete="current-password" required />
      </Field>
      <button className={company ? undefined : 'primary'} disabled={signIn.isPending}>
        Sign in
      </button>
    </Form>
  );
  const last = leave.submittedAt > signIn.submittedAt ? leave : signIn;
  return (
    <Door title="Sign in to Holdpoint">
      <div className="card stack">
        <Failure error={last.isIdle ? linkFailure : last.error} />
        {company === undefined && <Awaited error={null} />}
        {company && (
          <>
            <button className="primary" disabled={leave.isPending} onClick={() => leave.mutate()}>
              Sign in with your company account
            </button>
            <small>This takes you to {company.host}.</small>
            <details>
              <summary>Use a token</summary>
              {withToken}
            </details>
          </>
        )}
        {company === null && (
          <>
            <p>Run this for a link that signs you in:</p>
            <Copyable text="holdpoint open" label="the command" />
            <p className="or">or</p>
            {withToken}
          </>
        )}
      </div>
    </Door>
  );
}
