import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { kindOf, type Ranges, unmapped } from './addresses';

type Resolver = (hostname: string) => Promise<string[]>;

/** Its message completes "The URL …", and holds nothing of the URL or of what its name resolved to. */
export class RefusedTarget extends Error {
  override readonly name = 'RefusedTarget';
}

const systemResolver: Resolver = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

/** Says where a URL that a user gave may lead. It makes no connection. */
export class TargetGuard {
  // The system resolves only a few names at once, so one whose server is silent must not take every place.
  private readonly resolving = new Map<string, Promise<string[]>>();

  constructor(
    private readonly allowed: Ranges,
    /** The one that gave `allowed`. */
    private readonly setting: string,
    private readonly resolver = systemResolver,
  ) {}

  /** The addresses that may be dialled for a URL, of which there is at least one. Dial these, never the name. */
  async addressesOf(text: string, signal: AbortSignal): Promise<string[]> {
    // The parser also turns `0x7f.1` and its like into the usual spelling.
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== 'https:' && url?.protocol !== 'http:')
      throw new RefusedTarget('must start with https://, as https://app.example.com/holdpoint does');
    if (url.username || url.password)
      throw new RefusedTarget('must hold no user or password; verify the signature instead');

    const host = url.hostname.replace(/^\[|\]$/g, '');
    const found = (isIP(host) ? [host] : await this.resolve(host, signal)).map(unmapped);
    const isEncrypted = url.protocol === 'https:';
    const usable = found.filter(
      (address) => this.allowed.has(address) || (isEncrypted && kindOf(address) === 'public'),
    );
    if (usable.length > 0) return usable;

    const kind = found.map(kindOf).find((each) => each !== 'public');
    const remedy = `the operator can allow its range with ${this.setting}`;
    throw new RefusedTarget(
      kind ? `leads to a ${kind} address; ${remedy}` : `must use https, or else ${remedy}`,
    );
  }

  private resolve(hostname: string, signal: AbortSignal): Promise<string[]> {
    const answer =
      this.resolving.get(hostname) ?? this.resolver(hostname).finally(() => this.resolving.delete(hostname));
    this.resolving.set(hostname, answer);
    return new Promise((resolve, reject) => {
      const fail = () =>
        reject(new RefusedTarget('has a host name that does not resolve; check its spelling'));
      if (signal.aborted) fail();
      signal.addEventListener('abort', fail, { once: true });
      answer.then((addresses) => (addresses.length > 0 ? resolve(addresses) : fail()), fail);
    });
  }
}
