import { client } from '../api/client';
import { useOnce } from '../api/queries';
import { useMe } from '../api/session';
import { Callout, Copyable, Failure, PageHead } from '../ui/parts';
import { Text } from '../ui/text';

/** Where `holdpoint login` sends people. A code is made only on a press: a page that was merely opened gives none. */
export function LoginPage() {
  const { name } = useMe();
  const link = useOnce(() => client.makeSignInLink());
  return (
    <div className="page narrow stack">
      <PageHead title="Sign in on the command line" about="Get a code, and paste it into holdpoint login." />
      <div className="card stack">
        <Copyable text={`holdpoint login ${location.origin}`} label="the command" />
        <Callout tone="warning" icon="warning">
          <Text
            of={`Whoever has the code can decide as ${name}. Paste it only into a command that you started yourself, and never give it to an agent.`}
          />
        </Callout>
        <Failure error={link.error} />
        {link.data && (
          <>
            <Copyable key={link.data.code} text={link.data.code} label="the code" />
            <small>It works once, within 15 minutes.</small>
          </>
        )}
        <button
          className={link.data ? undefined : 'primary'}
          disabled={link.isPending}
          onClick={() => link.mutate()}
        >
          {link.data ? 'Get another code' : 'Get a code'}
        </button>
      </div>
    </div>
  );
}
