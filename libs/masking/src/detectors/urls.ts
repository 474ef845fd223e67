import { HOST } from '../judge/harmless';
import { certain, likely, possible } from '../judge/names';
import type { Scan } from '../scan';
import { eachMatch, endOf, nextIndex } from '../search';

const AUTHORITY = /:(?:\/\/|\\\/\\\/)/g;
const URL_END = /[\s"'`<>]|:\/\//g;
/** Go's `user:password@tcp(host)`, and the same before a host with no scheme. */
const SCHEMELESS = new RegExp(
  String.raw`(?<=\w)(?<!mailto|sip|user|serviceAccount|group):([^\s:@/"'\\]{1,256})@(?:((?:tcp|unix)\()|${HOST})`,
  'g',
);

function readUserInfo(scan: Scan, start: number, url: string): void {
  const colon = url.search(/[:/?#\\]/);
  const firstAt = url.indexOf('@', url[colon] === ':' && url.includes('@', colon) ? colon : 0);
  if (firstAt < 0) return;
  if (url[colon] !== ':' || firstAt < colon) {
    if (colon < 0 || firstAt < colon) scan.literal(start, start + firstAt, possible('token'));
    return;
  }
  // In `evil.example:443/@good.example` the colon starts a port, and a mask would misname the host.
  if (/^:\d{0,5}[/?#\\,;]/.test(url.slice(colon, colon + 7))) return;
  const hostEnd = url.slice(firstAt).search(/[/?,;&|]/);
  const at = url.lastIndexOf('@', hostEnd < 0 ? url.length : firstAt + hostEnd);
  const password = url.slice(colon + 1, at);
  // The token may stand in the user's place, as in `TOKEN:x-oauth-basic@`.
  if (/^(?:|x|x-oauth-basic|api_token)$/i.test(password))
    scan.literal(start, start + colon, possible('token'));
  else scan.literal(start + colon + 1, start + at, certain('password'));
}

export function findUrlCredentials(scan: Scan): void {
  const { text } = scan;
  if (!text.includes('@')) return;
  eachMatch(text, AUTHORITY, (match) => {
    const start = endOf(match);
    readUserInfo(scan, start, text.slice(start, nextIndex(text, start, URL_END)));
  });
  eachMatch(text, SCHEMELESS, ({ index, 1: password = '', 2: network }) => {
    scan.literal(index + 1, index + 1 + password.length, (network ? certain : likely)('password'));
  });
}
