import { BlockList, isIP, isIPv4 } from 'node:net';
import { z } from 'zod';

const familyOf = (address: string) => (isIPv4(address) ? 'ipv4' : 'ipv6');

/** A set of address ranges. A list for each family, because a `BlockList` would find every IPv4 address in `::/0`. */
export class Ranges {
  private readonly lists = { ipv4: new BlockList(), ipv6: new BlockList() };

  /** Takes CIDRs and single addresses. Undefined if one of them is neither. */
  static parse(cidrs: readonly string[]): Ranges | undefined {
    const ranges = new Ranges();
    for (const cidr of cidrs) {
      const [, address = '', prefix] = /^([\da-f.:]{2,45})(?:\/(\d{1,3}))?$/i.exec(cidr) ?? [];
      const bits = isIPv4(address) ? 32 : 128;
      if (!isIP(address) || Number(prefix) > bits) return undefined;
      ranges.lists[familyOf(address)].addSubnet(address, Number(prefix ?? bits), familyOf(address));
    }
    return ranges;
  }

  has(address: string): boolean {
    return this.lists[familyOf(address)].check(address, familyOf(address));
  }
}

export const rangesSetting = z
  .string()
  .transform((list) => Ranges.parse(list.split(/[\s,]+/).filter(Boolean)))
  .pipe(
    z.instanceof(Ranges, { error: 'must be a list of address ranges, such as 10.2.0.0/16,127.0.0.1,::1' }),
  )
  .prefault('');

const ranges = (...cidrs: string[]) => Ranges.parse(cidrs)!;

// IANA's special-purpose registries and multicast. 168.63.129.16 looks public, but is Azure's host agent.
// prettier-ignore
const NOT_PUBLIC = {
  loopback: ranges('127.0.0.0/8', '::1'),
  private: ranges('10.0.0.0/8', '100.64.0.0/10', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'),
  'link-local': ranges('169.254.0.0/16', 'fe80::/10'),
  'special-purpose': ranges(
    '0.0.0.0/8', '168.63.129.16', '192.0.0.0/24', '192.0.2.0/24', '192.31.196.0/24', '192.52.193.0/24',
    '192.88.99.0/24', '192.175.48.0/24', '198.18.0.0/15', '198.51.100.0/24', '203.0.113.0/24', '224.0.0.0/3',
    // Everything but global unicast, 2000::/3, and then the holes in that.
    '::/3', '4000::/2', '8000::/1', '2001::/23', '2001:db8::/32', '2002::/16', '2620:4f:8000::/48', '3fff::/20',
  ),
};
type AddressKind = keyof typeof NOT_PUBLIC | 'public';

const MAPPED = ranges('::ffff:0:0/96');
const NAT64 = ranges('64:ff9b::/96');

/** The address in its last 32 bits. */
function embeddedIPv4(address: string): string {
  const groups = new URL(`http://[${address}]`).hostname.slice(1, -1).split(':').slice(-2);
  const numbers = groups.map((group) => parseInt(group || '0', 16));
  return numbers.flatMap((number) => [number >> 8, number & 255]).join('.');
}

const isPlain = (address: string) => isIP(address) !== 0 && !address.includes('%');

/** `::ffff:10.0.0.1` is only another spelling of `10.0.0.1`. */
export const unmapped = (address: string) =>
  isPlain(address) && MAPPED.has(address) ? embeddedIPv4(address) : address;

/** What is not an address, or is tied to one interface, is never public. */
export function kindOf(address: string): AddressKind {
  if (!isPlain(address)) return 'special-purpose';
  // On a network with only IPv6, this is how every IPv4 host is reached.
  const reached = NAT64.has(address) ? embeddedIPv4(address) : unmapped(address);
  const found = Object.entries(NOT_PUBLIC).find(([, members]) => members.has(reached));
  return (found?.[0] as AddressKind | undefined) ?? 'public';
}
