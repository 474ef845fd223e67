// Values that stay visible wherever they stand, because they point at a secret or are needed to judge the call.
import { wordSet } from '../search';
import { looksRandom } from './randomness';

const KEYWORDS = wordSet(`
  0 1 true false yes no y n on off none null nil undefined nan empty unset default auto required optional enabled
  disabled always never include omit same-origin string str text varchar int integer number bool boolean bytes any
  unknown object secretstr securestring password passwd token bearer basic digest oauth oauth2 jwt redacted hidden
  masked todo tbd n/a await new function lambda not md5 sha256 sha-256 bcrypt argon2 argon2id base64 scram-sha-256
  stdin prompt inherit changeme change-me change_me changeit example placeholder dummy test secret uint8array
  password: access_token refresh_token id_token
`);

const TLD =
  'com|net|org|io|dev|app|co|ai|cloud|sh|me|info|biz|xyz|gov|edu|us|uk|de|fr|eu|ru|cn|internal|local|test|example|svc';
export const HOST = String.raw`(?:(?:[a-z0-9-]{1,63}\.){1,8}(?:${TLD})|localhost|\d{1,3}(?:\.\d{1,3}){3})(?![\w.-])`;

const PLACE = new RegExp(
  String.raw`^(?:[a-z][a-z0-9+.-]{1,30}://|(?:arn|env|file|fd|vault|ssm|secretsmanager|keychain|op):|(?:[\w.+-]{1,64}@)?${HOST})`,
);
const PLACEHOLDER =
  /^(?:[*x•._#?-]{1,80}$|your[-_ ]|.{0,60}[-_]here$|(?:replace|insert)[-_]|#[0-9a-f]{6}$|(?:%[sdvq][:,-]?){1,8}$|%\w{1,64}%$|__\w{1,64}__$|[\w-]{1,12}(?:\.\.\.|…|\*{3,40}|[-_]x{4,60})$)/i;
/** A publishable key, or the version of a package such as `jsonwebtoken`. */
const PUBLIC = /^pk_(?:live|test)_|^[~^v=]?\d{1,4}\.[\dx]{1,4}\.[\dx]{1,4}(?:$|-[a-z])/;
const VARIABLE_NAME = /^[A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8}$/;
const REFERENCE = /^(?:\$(?:env:)?|[@:!*&])[\w.:/-]{1,128}$/;
const MEMBER =
  /^(?:process|os|env|self|this|config|cfg|conf|settings|args|opts|options|req|request|var|local|data|module|secrets|props|params|import|user|ctx|random_password)\??\.[A-Za-z_]/;
const ROOTED =
  /^@?(?:\.{1,2}\/|~[\w-]{0,32}\/|[A-Za-z]:[\\/]|\/(?:s?bin|boot|data|dev|etc|home|lib|mnt|opt|proc|root|run|srv|sys|tmp|usr|var|Users)\/)/;
const FILE =
  /\.(?:pem|key|crt|cer|pub|p12|pfx|jks|json|ya?ml|toml|txt|env|conf|cfg|ini|xml|csv|sql|gpg|asc|age|enc|sh|py|[jt]s|rb|exe|zip|gz|pdf|png|jpg|log|md|html)$/;

export function isPath(value: string): boolean {
  if (ROOTED.test(value) || FILE.test(value.slice(-8))) return true;
  // One base64 secret in 64 starts with a slash, and half of them hold one.
  if (!value.includes('/') || /[+=!]/.test(value)) return false;
  return (
    /^(?:\/[a-z0-9_.*?-]{0,64}){1,32}$|^[a-z_.-]{1,20}(?:\/[a-z_.*-]{0,20}){1,32}$/.test(value) ||
    !looksRandom(value)
  );
}

export function isHarmless(value: string): boolean {
  if (value.length < 16 && KEYWORDS.has(value.toLowerCase())) return true;
  // A pattern in `sed` or `grep`, or the `+name+` between two strings.
  if (/^(?:\.[*+]|\[\^)/.test(value) || (/^[+,].{1,60}[+,]$/.test(value) && !looksRandom(value))) return true;
  if (
    PUBLIC.test(value) ||
    PLACE.test(value) ||
    PLACEHOLDER.test(value) ||
    MEMBER.test(value) ||
    isPath(value)
  )
    return true;
  if (/^\$(?:[A-Z_][A-Z0-9_]{0,64}|[a-z_]{1,64}|\d{1,2})$/.test(value)) return true;
  const isName = VARIABLE_NAME.test(value) || (REFERENCE.test(value) && !/\d[a-z]/.test(value));
  return isName && !looksRandom(value);
}

const MESSAGE =
  /\b(?:password|token|please|must|enter|required|invalid|incorrect|wrong|your|should|cannot|characters|missing|expired|optional)\b/i;

/** A label or an error about a secret, as in a form or a translation file. */
export const isMessage = (phrase: string): boolean => /^[^a-z]/.test(phrase) && MESSAGE.test(phrase);

const NAME_CHAIN = /^[!&*]?[A-Za-z_$][\w$]{0,63}(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]{0,63}){0,8}[!?]?$/;

/** Could name a function, whatever its letters look like. */
export const isCallee = (value: string): boolean =>
  NAME_CHAIN.test(value) || /[+.,=*/-][a-z_]\w{1,40}$/.test(value.slice(-42));

/** A name in source code, as on the right of `password = user_input`. */
export function isIdentifier(value: string): boolean {
  if (!NAME_CHAIN.test(value)) return false;
  if (/\.|::|->/.test(value))
    return value.split(/\W/).every((part) => part.length < 12 || !looksRandom(part));
  return !/\d[A-Za-z]|\d{3}/.test(value) && (value.length < 6 || !looksRandom(value));
}
