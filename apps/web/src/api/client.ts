import { ApiError, Holdpoint } from '@holdpoint/client';
import type * as api from '@holdpoint/contracts';
import { setClockBy } from './clock';

/** The session's cookie does the work of the token that the SDK would send. */
const withCookie: typeof fetch = async (url, init) => {
  const headers = new Headers(init?.headers);
  headers.delete('authorization');
  const response = await fetch(url, { ...init, headers });
  setClockBy(response);
  return response;
};

/** The SDK, and the routes that only a browser needs. */
export class WebClient extends Holdpoint {
  constructor() {
    super({
      url: location.origin,
      token: 'cookie',
      headers: { 'holdpoint-surface': 'web' },
      fetch: withCookie,
    });
  }

  signIn(body: api.SignIn): Promise<api.Me> {
    return this.transport.send('POST /v1/session', { body });
  }

  signInOptions(): Promise<api.SignInOptions> {
    return this.transport.send('GET /v1/sign-in-options');
  }

  startCompanySignIn(): Promise<api.NextStop> {
    return this.transport.send('POST /v1/company-sign-in');
  }

  finishCompanySignIn(query: string): Promise<api.NextStop> {
    return this.transport.send('POST /v1/company-sign-in/callback', { body: { query } });
  }

  signOut(): Promise<void> {
    return this.transport.send('DELETE /v1/session');
  }

  gateImages(id: string): Promise<{ items: api.ImageLink[] }> {
    return this.transport.send('GET /v1/gates/{id}/images', { path: [id] });
  }
}

export const client = new WebClient();

export const isProblem = (error: unknown, code: api.ProblemCode): error is ApiError =>
  error instanceof ApiError && error.code === code;

export const gatePath = ({ id, task }: { id: string; task: { id: string } }): string =>
  `/tasks/${task.id}/gates/${id}`;
