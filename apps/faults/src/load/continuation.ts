// An application of several processes, each with the real SDK, that race to continue one turn.
import { setTimeout as delay } from 'node:timers/promises';
import { Holdpoint, isTransient } from '@holdpoint/client';
import { Continuations } from '@holdpoint/client/ai';
import type { UIMessageChunk } from 'ai';
import type { Continued, Reading } from '../evidence';
import type { Random } from '../random';
import { Call, type Stage } from './call';

const PROCESSES = 3;
const SECRET = 'the secret of the fault run, which no search looks for';
/** Short, so that a long pause of a replica costs some living runners their lease. */
const LEASE_SECONDS = 4;
const ENDINGS = { finishes: 55, throws: 15, dies: 30 };

/** One process. Its requests go to any replica, and once it is dead to none. */
function processOf({ recorder, cast }: Stage, random: Random) {
  const life = { isDead: false };
  const send: typeof fetch = (url, init) => {
    // Not an outage, which the SDK would wait out.
    if (life.isDead || recorder.isEnded) return Promise.resolve(new Response(null, { status: 400 }));
    const { pathname, search } = new URL(url);
    return fetch(random.pick(recorder.urls) + pathname + search, init);
  };
  const client = new Holdpoint({
    token: cast.agentToken,
    url: recorder.urls[0],
    fetch: send,
    requestTimeoutSeconds: 3,
  });
  const onError = (error: unknown) => {
    const { code, message } = error as { code?: string; message: string };
    const isExcused = life.isDead || recorder.isEnded || isTransient(error) || code === 'already_settled';
    if (!isExcused && message !== 'Thrown as planned')
      recorder.surprises.add(`A continuation met: ${message}`);
  };
  return {
    life,
    onError,
    sdk: new Continuations(client, { secret: SECRET, leaseSeconds: LEASE_SECONDS, onError }),
  };
}

export async function playContinuation(stage: Stage, random: Random, key: string): Promise<void> {
  const call = new Call(stage, random, key);
  if (!(await call.open())) return;
  await call.decide(0);
  const ending = random.weighted(ENDINGS);
  const story: Continued = { key, ids: [], starts: 0, runs: [], readings: [], ending };
  stage.recorder.continued.push(story);

  async function* answer(own: Random, life: { isDead: boolean }): AsyncGenerator<UIMessageChunk> {
    const run = { words: [] as string[], isWhole: false };
    story.runs.push(run);
    for (let left = own.between(2, 8); left > 0; left--) {
      const delta = `It uses ${stage.secrets.text(own)}. `;
      run.words.push(delta);
      yield { type: 'text-delta', id: 'text', delta };
      await delay(own.between(0, 150));
    }
    if (ending === 'throws') throw new Error('Thrown as planned');
    life.isDead = ending === 'dies';
    run.isWhole = !life.isDead;
  }

  /** Some leave after a few chunks, and come back through another process. */
  async function read(id: string, own: Random): Promise<void> {
    const reading: Reading = { words: [], end: 'none' };
    story.readings.push(reading);
    for (const most of own.chance(50) ? [own.between(1, 3), Infinity] : [Infinity]) {
      const { sdk } = processOf(stage, own.fork(most));
      let end: Reading['end'] = 'whole';
      for await (const chunk of sdk.join(id, { after: reading.words.length, signal: stage.recorder.ended })) {
        if (chunk.type !== 'text-delta') end = 'error';
        else if (reading.words.push(chunk.delta) === most) break;
      }
      if (most === Infinity && !stage.recorder.isEnded) reading.end = end;
    }
  }

  async function serve(own: Random): Promise<void> {
    const { sdk, life, onError } = processOf(stage, own.fork('replicas'));
    try {
      const { id } = (await sdk.find(key)).next!;
      story.ids.push(id);
      const { done } = await sdk.start(id, () => answer(own.fork('answer'), life));
      story.starts++;
      await Promise.all([done, read(id, own.fork('reader'))]);
    } catch (error) {
      onError(error);
    }
  }

  await Promise.all(Array.from({ length: PROCESSES }, (_, n) => serve(random.fork(n))));
  // A late one finds it ended, however that was.
  await serve(random.fork('late'));
}
