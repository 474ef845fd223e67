// What the name of a variable, key, header or flag says about its value.
import { wordSet } from '../search';

export const CONTEXT_KINDS = [
  'password',
  'token',
  'secret',
  'api-key',
  'key',
  'credentials',
  'cookie',
  'signature',
  'private-key',
  'webhook',
] as const;
type ContextKind = (typeof CONTEXT_KINDS)[number];

/** What a value must look like to be masked: any literal, anything but plain words, or long and random. */
export type Confidence = 'certain' | 'likely' | 'possible';

export interface Hint {
  kind: ContextKind;
  confidence: Confidence;
  /** The variable that takes the value, in case the call goes on to run it. */
  variable?: string;
}

export const certain = (kind: ContextKind): Hint => ({ kind, confidence: 'certain' });
export const likely = (kind: ContextKind): Hint => ({ kind, confidence: 'likely' });
export const possible = (kind: ContextKind): Hint => ({ kind, confidence: 'possible' });

export const atMost = (limit: 'likely' | 'possible', hint: Hint): Hint =>
  hint.confidence === 'possible' ? hint : { ...hint, confidence: limit };

/** Every name that `hintOfName` knows has one of these in it. */
export const STEM =
  /pass|pw|secret|token|key|auth|cred|pin|psk|otp|sig|salt|pepper|sess|sid|cookie|bearer|jwt|pat(?![a-z])|mnemonic|seed|cv[vc]|hmac|licen[sc]e|community|webhook|login|code/i;

/** Tried in order on the last words of a name, joined by `_`. */
const ENDINGS: readonly (readonly [RegExp, Hint])[] = [
  [/(?:pass_?(?:word|wd|wort|phrase|code)|mnemonic|(?:seed|recovery|secret)_?phrase)$/, certain('password')],
  [
    /(?:ssh|store|key|require|db|pg|smtp|mail|admin|root|user|bind|ftp|sql|redis|proxy|auth)_?(?:pass|pwd?)$/,
    certain('password'),
  ],
  [/(?:^|_)(?:pwd|psk|masterauth)$/, certain('password')],
  [/(?:^|_)(?:pass|pw|pin|pin_?code|t?otp|otp_code|cv[vc]2?|community)$/, likely('password')],
  [/api_?key$/, certain('api-key')],
  [/(?:private|priv)_?key(?:_data)?$|client_key_data$/, likely('private-key')],
  [
    /(?:secret|secret_access|encryption|signing|master|shared|shared_access)_?key$|secret_key_base$/,
    certain('secret'),
  ],
  [
    /(?:access|account|app|auth|admin|licen[sc]e|subscription|service|hmac|unseal|routing_api)_?key$/,
    likely('key'),
  ],
  [
    /(?:client|app|api|jwt|session|webhook|signing|cookie|auth|consumer|shared|token)_?secret$/,
    certain('secret'),
  ],
  [/secret(?:_?string)?$/, likely('secret')],
  [/(?:access|auth|api|refresh|bearer|bot|session|private|secret)_?token$/, certain('token')],
  [/token$|(?:^|_)(?:bearer|jwt)$/, likely('token')],
  [/(?:^|_)pat$/, possible('token')],
  [/(?:^|_)(?:authorization|basic_?auth|credentials?|creds?)$/, likely('credentials')],
  [/(?:^|_)(?:cookies?|phpsessid|jsessionid|sessionid|connect_sid)$/, possible('cookie')],
  [/_session$/, possible('token')],
  [/(?:^|_)(?:sig|signature|hmac)$/, possible('signature')],
  [/auth$|authentication$/, possible('credentials')],
  [/keys?$|(?:^|_)(?:salt|pepper|seed|licen[sc]e)$/, possible('key')],
  [/(?:^|_)secret_id$|(?:secrets|tokens)$/, possible('secret')],
  [
    /(?:recovery|backup|verification|mfa|access|auth|authorization|security|activation)_codes?$/,
    likely('password'),
  ],
  [/(?:^|_)login$/, possible('credentials')],
  [/webhook$/, possible('webhook')],
  [/passwords$/, likely('password')],
];

/** After a secret's name these change nothing: `API_KEY_PROD`, `passwordConfirmation`. */
const QUALIFIERS = wordSet(`
  value val b64 base64 hex raw plain plaintext text str prod production staging stage dev test live old new current
  previous primary secondary backup confirm confirmation again v encoded header
`);

/** As the last word, these make the name describe a secret rather than hold one: `PASSWORD_FILE`. */
const DESCRIPTORS = wordSet(`
  file files filename path dir folder name names id ids arn ref uri url endpoint host type kind length len size count
  limit policy prefix field label prompt hint env var stdin command cmd helper provider source store method mode ttl
  expiry expires expiration at version format alias address region user username email fingerprint thumbprint
  sha sha256 checksum digest uuid guid commit rev revision etag account project service contract mint
`);

/** Keys and tokens that unlock nothing. */
const NOT_SECRET =
  /(?:^|_)(?:(?:public|pub|publishable|site|sort|partition|range|hash|row|primary|foreign|cache|idempotency|dedupe?|object|s3|file|issue|project|lookup|unique|index|host|kms|gpg|recv|ssh|group|item|entity|task|trace|message|storage_object)_?keys?|(?:page|next|continuation|pagination|cursor|sync|idempotency|client_request|cancellation|eos|bos|pad|unk|sep|stop|max|min|num|from|to|base|quote)_?tokens?|(?:mon|tur|hot|hoc|don)keys?|random_seed)$|^(?:no|ask|has|is|use|show|skip|allow|enable|disable|forgot|prompt)_|^nopasswd$|(?:existing|tls|pull)_secrets?$/;

const WORD = /[A-Z]?[a-z]{1,64}|[A-Z]{1,64}(?![a-z])|\d{1,64}/g;
const INNER = /(?:^|_)(?:password|passwd|secret|token|api_?key)_/;
const NAME_LENGTH = 64;

function wordsOf(name: string): string[] {
  const words: string[] = [];
  for (const word of name.slice(-NAME_LENGTH).match(WORD) ?? []) {
    const joined = `${words.at(-1)}${word}`;
    if (/^(?:b64|base64|s3|sha256)$/.test(joined)) words[words.length - 1] = joined;
    else if (word.charAt(0) > '9') words.push(word.toLowerCase());
  }
  return words;
}

export const isDescriptor = (name: string): boolean => DESCRIPTORS.has(wordsOf(name).at(-1) ?? '');

function classify(name: string): Hint | undefined {
  const words = wordsOf(name);
  while (words.length > 1 && QUALIFIERS.has(words.at(-1) ?? '')) words.pop();
  const joined = words.join('_');
  if (NOT_SECRET.test(joined)) return undefined;
  const hint = ENDINGS.find(([ending]) => ending.test(joined))?.[1];
  if (hint) return hint;
  return INNER.test(joined) && !DESCRIPTORS.has(words.at(-1) ?? '') ? possible('secret') : undefined;
}

export function hintOfName(name: string): Hint | undefined {
  // The kind in a mask is our word, and no part of the name.
  const hint = STEM.test(name.slice(-NAME_LENGTH)) && !name.includes('[masked:') ? classify(name) : undefined;
  return hint && { kind: hint.kind, confidence: hint.confidence, variable: name };
}
