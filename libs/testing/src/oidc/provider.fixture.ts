import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';

const SECRET = 'the client secret: with + and %';
const OUR_PAGE = { 'holdpoint-surface': 'web', 'sec-fetch-site': 'same-origin' };

/** A company's provider on loopback, for a Holdpoint that people reach at `publicUrl`. */
export async function startProvider(publicUrl = 'https://holdpoint.example.com') {
  const child = fork(join(__dirname, 'provider.mjs'), [`${publicUrl}/sign-in/callback`, SECRET], {
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  const [first] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (!first?.issuer) throw new Error('oidc-provider did not start. Run provider.mjs to see why.');

  let last: Promise<{ reuses: number }> = Promise.resolve({ reuses: 0 });
  /** Takes `isDown`, `givesRefreshTokens`, or `lie`: claims to put in ID tokens. Says how often a code or a token was used twice. */
  const set = (change = {}) =>
    (last = last.then(async () => {
      child.send(change);
      return (await once(child, 'message'))[0];
    }));

  return {
    issuer: first.issuer as string,
    env: {
      HOLDPOINT_PUBLIC_URL: publicUrl,
      HOLDPOINT_OIDC_ISSUER: first.issuer as string,
      HOLDPOINT_OIDC_CLIENT_ID: 'holdpoint',
      HOLDPOINT_OIDC_CLIENT_SECRET: SECRET,
      HOLDPOINT_OIDC_ROLES: 'platform=admin,engineering=approver,compliance=auditor',
      HOLDPOINT_OIDC_GROUPS: 'sre=on-call',
    },
    set,
    /** Makes or replaces an account, by default an engineer's with the verified address SUBJECT@example.com. */
    account: (subject: string, claims = {}) =>
      set({
        accounts: {
          [subject]: {
            email: `${subject}@example.com`,
            email_verified: true,
            groups: ['engineering'],
            ...claims,
          },
        },
      }),
    disable: (subject: string) => set({ accounts: { [subject]: null } }),
    stop: () => void child.kill(),
  };
}

/** Does what a browser would, with no browser. Gives a client with the session, or throws Holdpoint's refusal. */
export async function signInAs(url: string, account: string): Promise<Holdpoint> {
  const jar = new Map<string, string>();
  const send = async (to, init: RequestInit = {}) => {
    const headers = new Headers(init.headers);
    headers.delete('authorization');
    headers.set('cookie', [...jar.values()].join('; '));
    const response = await fetch(to, { ...init, headers, redirect: 'manual' });
    for (const [cookie] of response.headers.getSetCookie().map((each) => each.split(';')))
      jar.set(cookie!.split('=')[0]!, cookie!);
    return response;
  };
  const post = async (path: string, body = {}) => {
    const response = await send(url + path, {
      method: 'POST',
      headers: OUR_PAGE,
      body: JSON.stringify(body),
    });
    const answer = (await response.json()) as { url: string | null; detail: string };
    if (!response.ok) throw new Error(answer.detail);
    return answer.url;
  };

  for (let next = await post('/v1/company-sign-in'); next;) {
    const at = new URL(next);
    if (at.pathname === '/sign-in/callback') {
      next = await post('/v1/company-sign-in/callback', { query: at.search });
      continue;
    }
    let response = await send(at);
    if (response.status === 200)
      response = await send(at, { method: 'POST', body: new URLSearchParams({ account }) });
    if (!response.headers.has('location')) throw new Error(`The provider said: ${await response.text()}`);
    next = new URL(response.headers.get('location')!, at).href;
  }
  return new Holdpoint({ url, token: 'cookie', headers: OUR_PAGE, fetch: send });
}
