import { Turnstile } from './turnstile';

const refusedAs = (code) => expect.objectContaining({ code });

describe('the turnstile', () => {
  it('runs two look-ups at once, keeps 500 in line, and fails the line with an outage', async () => {
    const turnstile = new Turnstile();
    const running = [];
    const pass = () =>
      turnstile.pass(() => new Promise((resolve, reject) => running.push({ resolve, reject })));
    const all = Promise.allSettled(Array.from({ length: 502 }, pass));
    await new Promise(setImmediate);
    await expect(pass()).rejects.toEqual(refusedAs('rate_limited'));

    running[0].reject('outage');
    running[1].resolve('found');

    expect((await all).filter(({ reason }) => reason === 'outage')).toHaveLength(501);
    expect(running).toHaveLength(2);
    expect(await turnstile.pass(async () => 'again')).toBe('again');
  });
});
