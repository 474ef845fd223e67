// The guard alone: it opens no socket, and every name here is answered by the test.
import { readSettings } from '@holdpoint/service';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { z } from 'zod';
import { Ranges, rangesSetting } from './addresses';
import { RefusedTarget, TargetGuard } from './target-guard';

const PUBLIC = '93.184.216.34';
const settingsOf = (env) => readSettings(env, z.object({ ALLOWED: rangesSetting }))[0];

function check(url, { allow = undefined, answer = [] } = {}) {
  const allowed = settingsOf({ ALLOWED: allow }).ALLOWED;
  return new TargetGuard(allowed, 'ALLOWED', async () => answer).addressesOf(
    url,
    new AbortController().signal,
  );
}

// prettier-ignore
const REFUSED = {
  loopback: ['127.0.0.1', '127.255.255.254', '127.1', '2130706433', '0x7f000001', '0177.0.0.1', '127.0.0.1.', '１２７。０。０。１',
    '%31%32%37.0.0.1', '[::1]', '[0:0:0:0:0:0:0:1]', '[::ffff:127.0.0.1]', '[::FFFF:7f00:1]', '[64:ff9b::7f00:1]'],
  private: ['10.0.0.1', '172.16.0.0', '172.31.255.255', '192.168.1.1', '100.64.0.1', '[fc00::1]', '[fdff::1]',
    '[::ffff:a00:0]', '[64:ff9b::10.0.0.1]'],
  'link-local': ['169.254.0.7', '0xa9fe0007', '[fe80::1]', '[febf::1]', '[::ffff:169.254.0.7]'],
  'special-purpose': ['0', '0.1.2.3', '192.0.0.8', '192.0.2.1', '198.19.0.1', '224.0.0.1', '255.255.255.255', '[::]',
    '[::127.0.0.1]', '[::ffff:0:0]', '[::ffff:0:7f00:1]', '[64:ff9b::]', '[64:ff9b:1::1]', '[100::1]', '[2001::1]',
    '[2001:db8::1]', '[2002:7f00:1::]', '[3fff::1]', '[5f00::1]', '[fec0::1]', '[ff02::1]'],
};

describe('by default', () => {
  it.each(Object.entries(REFUSED))('every spelling of a %s address is refused', async (kind, hosts) => {
    for (const host of hosts) {
      const outcome = await check(`https://${host}/`).catch(({ message }) => message);
      expect([host, outcome]).toEqual([host, expect.stringContaining(`leads to a ${kind} address`)]);
    }
  });

  it('a public address is taken, also next to a private range', async () => {
    const hosts = ['11.0.0.0', '172.15.255.255', '172.32.0.0', '100.128.0.0', '223.255.255.255'];
    for (const host of [...hosts, '[2a00::1]', '[64:ff9b::b00:1]'])
      expect(await check(`https://${host}/`)).toEqual([host.replace(/[[\]]/g, '')]);
  });

  it('a name is judged by its addresses, and only the public ones are left to dial', async () => {
    const inside = ['10.0.0.1', '::ffff:127.0.0.1', 'fe80::1%eth0', '2a00::1%eth0', 'nonsense'];

    await expect(check('https://app.test/', { answer: inside })).rejects.toThrow('private address');
    expect(await check('https://app.test/', { answer: [...inside, PUBLIC] })).toEqual([PUBLIC]);
  });

  it('a name is resolved again each time, so one that turns inward is refused', async () => {
    const answers = [[PUBLIC], ['192.168.0.1']];
    const guard = new TargetGuard(new Ranges(), 'ALLOWED', async () => answers.shift());
    const again = () => guard.addressesOf('https://app.test/', new AbortController().signal);

    expect(await again()).toEqual([PUBLIC]);
    await expect(again()).rejects.toThrow(RefusedTarget);
  });

  it('a resolver that stays silent is asked once, and waited for only until the time is up', async () => {
    const resolver = jest.fn(() => new Promise(() => undefined));
    const guard = new TargetGuard(new Ranges(), 'ALLOWED', resolver);
    const time = new AbortController();
    const checks = Promise.allSettled([1, 2].map(() => guard.addressesOf('https://app.test/', time.signal)));
    time.abort();

    expect((await checks).map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    expect(resolver).toHaveBeenCalledTimes(1);
  });

  it.each([
    [`http://${PUBLIC}/hunter2`, 'must use https'],
    ['file:///hunter2', 'must start with https://'],
    ['hunter2', 'must start with https://'],
    [`https://me:hunter2@${PUBLIC}/`, 'no user or password'],
    ['https://hunter2.test/', 'does not resolve'],
  ])('%s is refused and not quoted', async (url, why) => {
    const { message } = await check(url).catch((error) => error);
    expect(message).toContain(why);
    expect(message).not.toContain('hunter2');
  });

  it('an IPv4 address gets the same answer however it is spelt', () =>
    fc.assert(
      fc.asyncProperty(fc.ipV4(), async (address) => {
        const number = address.split('.').reduce((sum, part) => sum * 256 + Number(part), 0);
        const hosts = [
          address,
          number,
          `0x${number.toString(16)}`,
          `0${number.toString(8)}`,
          `[::ffff:${address}]`,
        ];
        const answers = await Promise.all(hosts.map((host) => check(`https://${host}/`).catch(String)));
        expect(answers).toEqual(hosts.map(() => answers[0]));
      }),
      { seed: SEED, numRuns: 200 },
    ));
});

describe("the operator's list", () => {
  it('opens its ranges, to http too, and no others', async () => {
    const allow = '10.2.0.0/16, 127.0.0.1 fd00::/8';
    for (const host of ['10.2.255.1', '127.0.0.1', '[::ffff:10.2.0.1]', '[fd00::7]'])
      expect(await check(`http://${host}/`, { allow })).toHaveLength(1);
    for (const host of ['10.3.0.1', '127.0.0.2', '[::1]', '[64:ff9b::10.2.0.1]'])
      await expect(check(`https://${host}/`, { allow })).rejects.toThrow('ALLOWED');
  });

  it('does not open IPv4 by opening IPv6', async () => {
    for (const host of ['10.0.0.1', '[::ffff:10.0.0.1]'])
      await expect(check(`https://${host}/`, { allow: '::/0' })).rejects.toThrow(RefusedTarget);
  });

  it.each(['localhost', '10.0.0.0/33', '10.0.0.0/', '10.0.0/8', '::/129', '*'])('may not be %s', (list) => {
    expect(() => settingsOf({ ALLOWED: list })).toThrow('ALLOWED must be a list of address ranges');
  });

  it('is read as exactly the range that it names', () =>
    fc.assert(
      fc.property(fc.ipV4(), fc.ipV4(), fc.integer({ min: 0, max: 32 }), (base, other, bits) => {
        const start = (address) =>
          address
            .split('.')
            .map((part) => Number(part).toString(2).padStart(8, '0'))
            .join('')
            .slice(0, bits);
        expect(Ranges.parse([`${base}/${bits}`]).has(other)).toBe(start(base) === start(other));
      }),
      { seed: SEED, numRuns: 1000 },
    ));
});
