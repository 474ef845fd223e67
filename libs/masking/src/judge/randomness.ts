import { wordSet } from '../search';

/** The start of a value tells as much as the whole, and keeps the cost of a verdict fixed. */
const SAMPLE_LENGTH = 96;
const SEGMENT = /[A-Z]?[a-z]{1,96}|[A-Z]{1,96}(?![a-z])|\d{1,96}/g;
const UNPRONOUNCEABLE = /^[^aeiouy]{1,96}$|[^aeiouy]{5}|.{19}/;
/** Pairs of letters that English words seldom have. A long run may have one, where two words meet. */
const RARE_PAIR =
  /q[^u]|j[^aeous]|v[^aeiouy]|z[^aeioyz]|x[^acehiptuy]|[^aeinsc]q|[^abdenor]j|[^aeinotz]z|[^aeinou]x|[bcfghkmptwy]v|[bcfhkmpvw][gw]|[bdfghmptw]k|[cfghkw][bd]|md|pb|[bcghkpw]f|[fgkw][cp]|[bfhm]h|[fkw]m|[bcf]n|i[hiwy]|u[huw]|y[hkuy]|aa/g;
const SHORT_WORDS = wordSet(`
  a v id db my to of in on is as by or at no up us eu ui io ci js ts py go pw ok qa sh rm tf
  pwd jwt ssh ssl tls cfg src srv tmp http https html xml sql mysql psql pg gh npm cmd ctx str svc sdk dns ftp smtp
  csv pdf txt crt gcp kms rds sqs sns msg std prd stg www pkg jdbc grpc csrf hmac
`);

function isWord(segment: string): boolean {
  const word = segment.toLowerCase();
  if (SHORT_WORDS.has(word)) return true;
  if (word.length < 3 || UNPRONOUNCEABLE.test(word)) return false;
  return (word.match(RARE_PAIR)?.length ?? 0) <= (word.length < 7 ? 0 : 1);
}

/** Stricter than `looksRandom`: it changes between capitals, small letters and digits as no name does. */
export function isScrambled(text: string): boolean {
  const sample = text.slice(0, SAMPLE_LENGTH);
  return sample.length < (sample.match(SEGMENT)?.length ?? 0) * 3.6 && looksRandom(sample);
}

/** Whether a text reads as generated rather than as words, however those are joined or numbered. */
export function looksRandom(text: string): boolean {
  let [total, odd] = [0, 0];
  for (const part of text.slice(0, SAMPLE_LENGTH).split(/[^A-Za-z0-9]/)) {
    const segments = part.match(SEGMENT) ?? [];
    total += part.length;
    if (segments.length > 3 && part.length < segments.length * 3) {
      odd += part.length;
      continue;
    }
    segments.forEach((segment, index) => {
      const isCounter = segment.length <= 4 && index === segments.length - 1;
      if (segment.charAt(0) <= '9' ? !isCounter : !isWord(segment)) odd += segment.length;
    });
  }
  return odd > 0 && odd >= total * 0.35;
}
