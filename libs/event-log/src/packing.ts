// A gate's events are mostly field names, and a task's requests repeat its user's prompt. A row leaves both out.
// The event itself, which is hashed, published and exported, stays the same to the byte.
import { createHash } from 'node:crypto';
import { type Fact, writeJson } from '@holdpoint/contracts';
import { PHRASES } from './phrases';

const range = (from: number, length: number) =>
  Array.from({ length }, (_, index) => String.fromCharCode(from + index));
/** U+0002 to U+001E without the tab and the line ends, and then U+001F with a letter. */
const CODES = [
  ...range(0x02, 29).filter((code) => !'\t\n\r'.includes(code)),
  ...[...range(0x41, 26), ...range(0x61, 26)].map((letter) => `\x1f${letter}`),
].slice(0, PHRASES.length);
const CODE_OF = new Map(PHRASES.map((phrase, index) => [phrase, CODES[index]!]));
const PHRASE_OF = new Map(PHRASES.map((phrase, index) => [CODES[index]!, phrase]));
const ANY_PHRASE = new RegExp(
  PHRASES.toSorted((a, b) => b.length - a.length)
    .map((phrase) => phrase.replace(/[.{}[\]]/g, '\\$&'))
    .join('|'),
  'g',
);
const ANY_CODE = new RegExp(CODES.join('|'), 'g');

/** A row that refers to a prompt starts with this and the prompt's id, and has this again in the prompt's place. */
const PROMPT = '\x01';
const ID_LENGTH = 22;
/** A shorter one costs less than its row and its references would. */
const SHORTEST_PROMPT = 100;
/** Postgres compresses a longer row by itself. This also bounds how much a page of rows grows as it is unpacked. */
const LONGEST_PACKED = 8000;

export interface Prompt {
  id: string;
  /** As it stands in the event: a JSON string. */
  json: string;
}

/** An event as its row holds it, and the prompt that must be stored with that. */
export function pack(
  workspace: string,
  { fact, task, body }: { fact: Fact; task: string | null; body: string },
): { row: string; prompt?: Prompt } {
  if (!fact.type.startsWith('holdpoint.gate.')) return { row: body };
  const text = fact.type === 'holdpoint.gate.requested.v1' && task !== null && fact.data.userRequest;
  if (!text || text.length < SHORTEST_PROMPT) return { row: shorten(body) };
  const json = writeJson(text);
  // Tasks share none, so that whether a prompt is still needed is a question about one task.
  const id = createHash('sha256').update(`${workspace}/${task}/${json}`).digest('base64url');
  const prompt = { id: id.slice(0, ID_LENGTH), json };
  const at = body.indexOf(json);
  return {
    row: PROMPT + prompt.id + shorten(body.slice(0, at) + PROMPT + body.slice(at + json.length)),
    prompt,
  };
}

const shorten = (text: string) =>
  text.length > LONGEST_PACKED ? text : text.replace(ANY_PHRASE, (phrase) => CODE_OF.get(phrase)!);

/** A row whose prompt is missing stays unreadable, and does not pass for an event that had none. */
export function unpack(row: string, prompt: string | null): string {
  if (row.startsWith('{')) return row;
  const text = row.replace(ANY_CODE, (code) => PHRASE_OF.get(code)!);
  return prompt === null ? text : text.slice(1 + ID_LENGTH).replace(PROMPT, () => prompt);
}

const promptIdIn = (row: string) =>
  `CASE WHEN substr(${row}, 1, 1) = chr(1) THEN substr(${row}, 2, ${ID_LENGTH}) END`;

/** In a query of the log, the prompt that `unpack` needs for `body`. */
export const PROMPT_OF_BODY = `CASE WHEN substr(body, 1, 1) = chr(1)
  THEN (SELECT prompt FROM gate.prompts WHERE id = substr(body, 2, ${ID_LENGTH})) END`;

export const INSERT_PROMPTS =
  'INSERT INTO gate.prompts SELECT * FROM unnest($1::text[], $2::text[]) ON CONFLICT DO NOTHING';

const withPhrase = (text: string, phrase: string) => {
  const code = CODE_OF.get(phrase)!;
  return `replace(${text}, chr(${code.charCodeAt(0)}) || '${code.slice(1)}', '${phrase}')`;
};

/** In a query of the log, the event's own time, which is the first in it. Null for a tombstone. Far cheaper than `gate.whole`. */
export const TIME_OF_BODY = `nullif(substr(split_part(${withPhrase('substr(body, 1, 1000)', '","time":"20')}, '"time":"', 2), 1, 23), '') || 'Z'`;

export const PACKING_TABLES = {
  PackEvents1798000000250: `
    CREATE TABLE gate.prompts (id text COLLATE "C" PRIMARY KEY, prompt text NOT NULL);
    CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON gate.prompts
      FOR EACH STATEMENT EXECUTE FUNCTION gate.refuse_change();

    -- What unpack does, for SQL: the event that a row holds.
    CREATE FUNCTION gate.whole(body text) RETURNS text LANGUAGE plpgsql STABLE STRICT AS $$
    DECLARE
      prompt text := ${PROMPT_OF_BODY};
    BEGIN
      IF substr(body, 1, 1) = '{' THEN RETURN body; END IF;
      body := ${PHRASES.reduce(withPhrase, 'body')};
      RETURN coalesce(replace(substr(body, ${2 + ID_LENGTH}), chr(1), prompt), body);
    END $$;

    CREATE OR REPLACE FUNCTION gate.tombstone(bigint, text) RETURNS text LANGUAGE sql STABLE AS $$
      SELECT format('{"position":"%s","erasedLeafHash":"%s"}', $1,
        encode(sha256(decode('00', 'hex') || convert_to(gate.whole($2), 'UTF8')), 'base64'))
    $$;

    -- A prompt goes with the last row that refers to it, whether that is erased or pruned.
    CREATE FUNCTION gate.drop_prompts() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog AS $$
    BEGIN
      WITH referred AS (SELECT DISTINCT workspace, task, ${promptIdIn('body')} AS id FROM gone)
      DELETE FROM gate.prompts WHERE id = ANY(array(
        SELECT id FROM referred
        EXCEPT
        SELECT ${promptIdIn('body')}
        FROM (SELECT DISTINCT workspace, task FROM referred WHERE id IS NOT NULL) tasks JOIN gate.events USING (workspace, task)
        WHERE type = 'holdpoint.gate.requested.v1'));
      RETURN NULL;
    END $$;
    CREATE TRIGGER drop_erased_prompts AFTER UPDATE ON gate.events REFERENCING OLD TABLE AS gone
      FOR EACH STATEMENT EXECUTE FUNCTION gate.drop_prompts();
    CREATE TRIGGER drop_deleted_prompts AFTER DELETE ON gate.events REFERENCING OLD TABLE AS gone
      FOR EACH STATEMENT EXECUTE FUNCTION gate.drop_prompts();

    -- Always null. It makes 0.1.0's query of the log ambiguous, or in a rolling upgrade that would sign packed rows.
    ALTER TABLE gate.events ADD bytes_before boolean;`,
};
