// Signing in to the web app.
import { z } from 'zod';
import { Me } from './access';
import { optional, Time } from './fields';
import { PERSON, type Route } from './route';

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

// prettier-ignore
export const SESSION_ROUTES = {
  makeSignInLink: { at: 'POST /v1/sign-in-links', summary: 'Get a link that signs you in to the web app', roles: PERSON, answer: SignInLink, status: 201 },
  signIn: { at: 'POST /v1/session', summary: "Trade a link's code or a person's token for a session cookie", roles: [], body: SignIn, answer: Me, status: 201 },
  signOut: { at: 'DELETE /v1/session', summary: 'End the session', roles: [], answer: null, status: 204 },
} as const satisfies Record<string, Route>;
