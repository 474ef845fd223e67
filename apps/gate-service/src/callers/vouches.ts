import type { Identity } from '@holdpoint/contracts';
import type { Directory } from '../directory';

export const VOUCH_TABLES = {
  AddCompanySignIn1798000000130: `
    -- How long the provider's last word on each account holds, and the sealed refresh token to ask again with.
    -- Beside the log, not made from it: an export must hold nothing that helps to sign in.
    CREATE TABLE gate.vouches (
      workspace     text COLLATE "C" NOT NULL,
      issuer        text COLLATE "C" NOT NULL,
      subject       text COLLATE "C" NOT NULL,
      refresh_token text NOT NULL,
      good_until    timestamptz NOT NULL,
      check_at      timestamptz NOT NULL,
      PRIMARY KEY (workspace, issuer, subject)
    );`,
};

/** It runs out by itself, so rights end on time even if nothing is there to ask the provider. */
export async function vouchedUntil(
  { sql, workspace }: Directory,
  { issuer, subject }: Identity,
): Promise<string | undefined> {
  const [row] = await sql.query<{ good_until: Date }>(
    'SELECT good_until FROM gate.vouches WHERE workspace = $1 AND issuer = $2 AND subject = $3',
    [workspace, issuer, subject],
  );
  return row?.good_until.toISOString();
}
