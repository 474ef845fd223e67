// The real `oidc-provider`, with a sign-in page that asks only for a name. It is a process of its own because Jest
// cannot load it. Each message from the parent changes `state`, and is answered.
import { createPrivateKey, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const [redirect, secret] = process.argv.slice(2);
const state = { accounts: {}, isDown: false, lie: null, givesRefreshTokens: true };
let reuses = 0;

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: 'holdpoint',
      client_secret: secret,
      redirect_uris: [redirect],
      grant_types: ['authorization_code', 'refresh_token'],
    },
  ],
  jwks: { keys: [key] },
  cookies: { keys: ['cookie key'] },
  claims: { email: ['email', 'email_verified'], profile: ['name'], groups: ['groups'] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  // The strictest way: a refresh token that is used twice ends the whole grant.
  rotateRefreshToken: true,
  issueRefreshToken: (_context, _client, code) =>
    state.givesRefreshTokens && code.scopes.has('offline_access'),
  findAccount: (_context, sub) =>
    state.accounts[sub] ? { accountId: sub, claims: () => ({ sub, ...state.accounts[sub] }) } : undefined,
  renderError: (context, { error }) => void (context.body = error),
});
provider.on(
  'grant.error',
  (_context, error) => (reuses += /already (used|consumed)/.test(error.error_detail)),
);

provider.use(async (context, next) => {
  await next();
  if (!state.lie || !context.body?.id_token) return;
  const [header, payload, signature] = context.body.id_token.split('.');
  const { isUnsigned, ...claims } = state.lie;
  const told = { ...JSON.parse(Buffer.from(payload, 'base64url')), ...claims };
  const signed = `${header}.${Buffer.from(JSON.stringify(told)).toString('base64url')}`;
  const signer = createPrivateKey({ key, format: 'jwk' });
  context.body.id_token = `${signed}.${isUnsigned ? signature : sign('sha256', Buffer.from(signed), signer).toString('base64url')}`;
});

const FORM =
  '<title>Provider</title><form method="post"><label>Account <input name="account"></label><button>Continue</button></form>';

async function interact(request, response) {
  const { prompt, params, session } = await provider.interactionDetails(request, response);
  const finish = (result) => provider.interactionFinished(request, response, result);
  if (prompt.name === 'consent') {
    const grant = new provider.Grant({ accountId: session.accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    return finish({ consent: { grantId: await grant.save() } });
  }
  if (request.method === 'GET') return response.setHeader('content-type', 'text/html').end(FORM);
  const accountId = new URLSearchParams(await text(request)).get('account');
  return finish(state.accounts[accountId] ? { login: { accountId } } : { error: 'access_denied' });
}

const handle = provider.callback();
server.on('request', (request, response) => {
  if (state.isDown) return request.socket.destroy();
  if (!request.url.startsWith('/interaction/')) return handle(request, response);
  interact(request, response).catch((error) => response.writeHead(400).end(error.message));
});

process.on('message', ({ accounts, ...change }) => {
  Object.assign(state, change, { accounts: { ...state.accounts, ...accounts } });
  process.send({ reuses });
});
process.on('disconnect', () => process.exit());
process.send({ issuer });
