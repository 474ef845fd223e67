import { wordSet } from '../search';

/** The start of a value tells as much as the whole, and keeps the cost of a verdict fixed. */
const SAMPLE_LENGTH = 96;
const SEGMENT = /[A-Z]?[a-z]{1,96}|[A-Z]{1,96}(?![a-z])|\d{1,96}/g;
const UNPRONOUNCEABLE = /^[^aeiouy]{1,96}$|[^aeiouy]{5}|q[^ul]|[jvx][^aeiouycpt]|[^aeioubdn]j|.{19}/;
const SHORT_WORDS = wordSet(`
  a v id db my to of in on is as by or at no up us eu ui io ci js ts py go pw ok qa sh rm tf
  pwd jwt ssh ssl tls cfg src tmp http https html xml sql mysql psql pg gh npm cmd ctx str svc sdk dns ftp smtp csv pdf
  txt crt gcp kms rds sqs sns msg std prd stg www pkg jdbc grpc csrf
`);

function isWord(segment: string): boolean {
  const word = segment.toLowerCase();
  return SHORT_WORDS.has(word) || (word.length > 2 && !UNPRONOUNCEABLE.test(word));
}

/** Whether a text reads as generated rather than as words, however those are joined or numbered. */
export function looksRandom(text: string): boolean {
  let [total, odd] = [0, 0];
  for (const part of text.slice(0, SAMPLE_LENGTH).split(/[^A-Za-z0-9]/)) {
    const segments = part.match(SEGMENT) ?? [];
    const isChoppy = segments.length > 3 && part.length < segments.length * 3;
    total += part.length;
    segments.forEach((segment, index) => {
      const isCounter = segment.length <= 4 && index === segments.length - 1;
      const isPlain = segment.charAt(0) <= '9' ? isCounter : isWord(segment);
      if (isChoppy || !isPlain) odd += segment.length;
    });
  }
  return odd > 0 && odd >= total * 0.35;
}
