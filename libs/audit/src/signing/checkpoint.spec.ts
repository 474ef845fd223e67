import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { deriveSignerKey, Fault, openNote, readNotes, readVerifierKey, signCheckpoint } from '../index';
import { KEY, Log, ORIGIN } from '../log.fixture';

const checkpoint = new Log().run('a').checkpoint();
const note = signCheckpoint(checkpoint, [KEY]);
const key = readVerifierKey(KEY.text);
const other = deriveSignerKey('another secret', ORIGIN);
const open = (text, keys = [key]) => openNote(readNotes(text)[0], keys);
const fault = (kind) => expect.objectContaining({ kind });

test('a secret gives the same key in every version', () => {
  expect(KEY.text).toBe('holdpoint/default/test+ea0620e1+AVDcGynqJ0CFAURU3gSR1BLYtBgz52K6xBrsOIcwK2Qk');
});

test.each([
  ['as it was signed', note],
  ['with a BOM and CRLF', `\uFEFF${note.replaceAll('\n', '\r\n')}`],
  ['as pasted from a chat', `\n  ${note.trim().replace('\n\n', '\n').replaceAll('\n', ' \n')}`],
  ['with 20 signatures by others', signCheckpoint(checkpoint, [...Array(20).fill(other), KEY])],
])('a checkpoint opens %s', (_, text) => {
  expect(open(text)).toEqual(checkpoint);
});

test('a file may hold many checkpoints', () => {
  expect(readNotes(`${note}\n${note}${note}`)).toHaveLength(3);
});

test('the wrong key is told from a changed checkpoint', () => {
  expect(() => open(note, [other])).toThrow(fault('wrong_key'));
  expect(() => open(note.replace('\n4\n', '\n3\n'))).toThrow(fault('bad_signature'));
});

test("another workspace's checkpoint does not pass under this one's name, though the key pair is the same", () => {
  expect(() => open(signCheckpoint({ ...checkpoint, origin: 'holdpoint/other/test' }, [KEY]))).toThrow(
    fault('wrong_key'),
  );
});

test('a key with a slip in it is refused', () => {
  expect(() => readVerifierKey(KEY.text.replace('default', 'defaulx'))).toThrow('Copy the key again');
});

test('an edited checkpoint or key is a fault, or still says what was signed', () => {
  const property = fc.property(
    fc.nat(),
    fc.nat(3),
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.boolean(),
    (at, gone, put, isKey) => {
      const edit = (text) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + gone);
      let result;
      try {
        result = isKey ? open(note, [readVerifierKey(edit(KEY.text))]) : open(edit(note));
      } catch (error) {
        return void expect(error).toBeInstanceOf(Fault);
      }
      expect(result).toEqual(checkpoint);
    },
  );
  fc.assert(property, { seed: SEED, numRuns: 500 });
});
