// Signing in to the web app and the command line.
import { z } from 'zod';
import { Me, Person } from './access';
import { optional, Time } from './fields';
import { ADMIN, PERSON, type Route } from './route';

export const SignInLink = z.object({
  path: z
    .string()
    .describe("Follows the server's address. The code is in its fragment, which browsers do not send."),
  code: z.string().describe('Good once'),
  expiresAt: Time,
});
export type SignInLink = z.infer<typeof SignInLink>;

export const SignIn = z
  .strictObject({ code: optional(z.string().max(200)), token: optional(z.string().max(200)) })
  .refine(
    ({ code, token }) => (code === undefined) !== (token === undefined),
    'must have either code or token',
  );
export type SignIn = z.infer<typeof SignIn>;

export const Login = z.object({
  me: Me,
  token: z.string().describe('Shown this once. It is a session, and ends as one does.'),
  expiresAt: Time,
});
export type Login = z.infer<typeof Login>;

export const Invitation = z.object({
  url: z.string().describe('Good once. Whoever opens it is signed in as the person.'),
  expiresAt: Time,
});
export type Invitation = z.infer<typeof Invitation>;

export const SignInOptions = z.object({
  company: z.object({ host: z.string() }).nullable().describe('The OpenID Connect provider, if there is one'),
});
export type SignInOptions = z.infer<typeof SignInOptions>;

/** The page that the provider sends people back to. */
export const CALLBACK_PATH = '/sign-in/callback';

const ProviderAnswer = z.strictObject({
  query: z.string().max(8000).describe(`What followed \`${CALLBACK_PATH}\``),
});

export const NextStop = z.object({
  url: z.string().nullable().describe('Where the browser goes next. Null once it is signed in.'),
});
export type NextStop = z.infer<typeof NextStop>;

// prettier-ignore
export const SESSION_ROUTES = {
  makeSignInLink: { at: 'POST /v1/sign-in-links', summary: 'Get a link that signs you in to the web app', roles: PERSON, answer: SignInLink, status: 201 },
  signIn: { at: 'POST /v1/session', summary: "Trade a link's code or a person's token for a session cookie", roles: [], body: SignIn, answer: Me, status: 201 },
  signOut: { at: 'DELETE /v1/session', summary: 'End the session', roles: [], answer: null, status: 204 },
  logIn: { at: 'POST /v1/logins', summary: "Trade a link's code or a person's token for a session that is sent as a token", roles: [], body: SignIn, answer: Login, status: 201 },
  invitePerson: { at: 'POST /v1/people/{name}/invitation', summary: 'Get a one-use link that signs a person in. It replaces any that is unused.', roles: ADMIN, answer: Invitation, status: 201 },
  getSignInOptions: { at: 'GET /v1/sign-in-options', summary: 'Whether there is company sign-in', roles: [], answer: SignInOptions },
  startCompanySignIn: { at: 'POST /v1/company-sign-in', summary: 'Begin company sign-in, from the web app', roles: [], answer: NextStop },
  finishCompanySignIn: { at: 'POST /v1/company-sign-in/callback', summary: "Trade the provider's answer for a session cookie", roles: [], body: ProviderAnswer, answer: NextStop },
  detachPerson: { at: 'DELETE /v1/people/{name}/identity', summary: 'Part a person from their account at the provider, and end their sessions, tokens and chat links', roles: ADMIN, answer: Person },
} as const satisfies Record<string, Route>;
