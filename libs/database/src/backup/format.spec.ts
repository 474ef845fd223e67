import { buffer } from 'node:stream/consumers';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { BadBackup, readFrames, writeFrames } from './format';

const START = { type: 'start', takenAt: '2030-01-01T00:00:00.000Z', schemas: { own: ['First1'] } };
const END = { type: 'end', sequences: [{ schema: 'own', name: 'number', value: '9007199254740993' }] };
const rowsOf = (rows) => ({ type: 'rows', schema: 'own', table: 'notes', columns: ['a', 'b'], rows });

const value = fc.option(fc.string({ unit: 'binary' }));
const backups = fc
  .array(fc.array(fc.tuple(value, value), { maxLength: 5 }), { maxLength: 4 })
  .map((pages) => [START, ...pages.map(rowsOf), END]);

const write = (frames) => buffer(writeFrames(frames));

async function read(bytes, chunkSize = 4096) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
    bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const frames = [];
  try {
    for await (const frame of readFrames(chunks)) frames.push(frame);
    return { frames };
  } catch (error) {
    return { frames, error };
  }
}

test('gives back what was written, however the bytes arrive', async () => {
  const property = fc.asyncProperty(backups, fc.integer({ min: 1, max: 300 }), async (frames, size) => {
    expect(await read(await write(frames), size)).toEqual({ frames });
  });
  await fc.assert(property, { seed: SEED, numRuns: 60 });
});

test('refuses any cut, changed, dropped or added byte, and gives no frame that was not written', async () => {
  const harms = {
    cut: (bytes, at) => bytes.subarray(0, at),
    change: (bytes, at, byte) => Buffer.from(bytes).fill(bytes[at] ^ byte, at, at + 1),
    drop: (bytes, at) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + 1)]),
    add: (bytes, at, byte) =>
      Buffer.concat([bytes.subarray(0, at + 1), Buffer.of(byte), bytes.subarray(at + 1)]),
    append: (bytes, _at, byte) => Buffer.concat([bytes, Buffer.of(byte)]),
  };
  const property = fc.asyncProperty(
    backups,
    fc.constantFrom(...Object.keys(harms)),
    fc.nat(),
    fc.integer({ min: 1, max: 255 }),
    async (written, harm, place, byte) => {
      const bytes = await write(written);
      const { frames, error } = await read(harms[harm](bytes, place % bytes.length, byte));
      expect(error).toBeInstanceOf(BadBackup);
      expect(frames).toEqual(written.slice(0, -1).slice(0, frames.length));
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 400 });
});

test('refuses whole frames that are dropped, repeated or swapped', async () => {
  const parts = [];
  for await (const part of writeFrames([START, rowsOf([['1', '1']]), rowsOf([['2', '2']]), END]))
    parts.push(part);
  for (const order of ['0123', '0134', '012234', '01324']) {
    const { error } = await read(Buffer.concat([...order].map((index) => parts[index])));
    expect(error).toBeInstanceOf(BadBackup);
  }
});

test.each([
  ['no start', [END]],
  ['two starts', [START, START, END]],
  ['a row of the wrong width', [START, rowsOf([['1']]), END]],
  ['a frame of another kind', [START, { type: 'other' }, END]],
])('refuses a file whose hashes hold but which has %s', async (_, frames) => {
  expect((await read(await write(frames))).error).toBeInstanceOf(BadBackup);
});

test.each([
  ['', 'is empty'],
  ['holdpoint-backup 2\n', 'newer format'],
  ['holdpoint-backup 10\n', 'newer format'],
  ['-- PostgreSQL database dump', 'is not what'],
])('says what %j is', async (text, message) => {
  expect((await read(Buffer.from(text))).error.message).toContain(message);
});
