// The trip to the company's provider and back.
import { useQuery } from '@tanstack/react-query';
import { client } from './client';

const RETURN_TO = 'holdpoint-return-to';

/** Null where there is no company sign-in, and undefined until that is known. */
export function useCompany() {
  const { data, isError } = useQuery({
    queryKey: ['sign-in-options'],
    queryFn: () => client.signInOptions(),
  });
  return data ? data.company : isError ? null : undefined;
}

export async function leaveForProvider(): Promise<void> {
  const { url } = await client.startCompanySignIn();
  sessionStorage.setItem(RETURN_TO, location.pathname + location.search);
  location.assign(url!);
}

/** The provider's code leaves the address bar and the history before anything is sent. */
export async function returnFromProvider(): Promise<void> {
  const query = location.search;
  history.replaceState(null, '', location.origin + (sessionStorage.getItem(RETURN_TO) ?? '/'));
  const { url } = await client.finishCompanySignIn(query);
  if (!url) return sessionStorage.removeItem(RETURN_TO);
  location.replace(url);
  // Nothing more is to happen on a page that is being left.
  await new Promise(() => undefined);
}
