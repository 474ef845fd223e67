// Places where a secret stands with no name of its own.
import { certain, type Hint, hintOfName, likely, possible } from '../judge/names';
import { lineEnd } from '../judge/quotes';
import type { Scan } from '../scan';
import { eachMatch, endOf, matchAt } from '../search';

const STRING = String.raw`(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60})`;
const FEED = String.raw`\b(?:echo|printf)(?: -[ne]{1,2}| ["']?%s(?:\\n)?["']?)? `;
const READS_SECRET = String.raw`(?:--(?:password|passphrase|token|secret|key)-(?:stdin|fd)|--with-(?:api-)?(?:token|key)|--stdin\b.{0,40}pass|sudo -k?S|(?<![\w/.-])(?:smb|vnc|ch)?passwd\b|kinit|cryptsetup|vault login|secrets? (?:set|put|create|versions add)|env add|pass(?:in)? stdin|pass insert)`;
const ahead = (source: string, flags = '') => new RegExp(source, `g${flags}`);

/** Each pattern ends where the secret starts. If it has a group, that ends the match and is the secret. */
const CONTEXTS: readonly (readonly [RegExp, Hint])[] = [
  [/\bBearer {1,4}/gi, likely('token')],
  [/\bBasic (?=[A-Za-z0-9+/]{12})/g, possible('credentials')],
  [/\bIDENTIFIED (?:WITH \w{1,40} )?(?:BY|AS) (?:PASSWORD )?(?=\\?["'])/gi, certain('password')],
  [/\bIDENTIFIED BY (?!RANDOM|PASSWORD)/g, certain('password')],
  [/\bPASSWORD FOR \S{1,100} ?= ?(?:PASSWORD\()?(?=')/gi, certain('password')],
  [
    /\b(?:crypt|ConvertTo-SecureString(?: -String| -AsPlainText| -Force){0,3})[( ](?=["'])/gi,
    certain('password'),
  ],
  [/(?:^|\n)(?:AUTH|a\d{1,3} LOGIN) (?:[a-z]{1,30} )?(?=\S{1,256}(?:\r?\n|$))/g, likely('password')],
  [
    /\b(?:enable secret|username \S{1,60} (?:privilege \d{1,2} )?(?:secret|password)) \d /g,
    likely('password'),
  ],
  [/\bmachine \S{1,200}\s{1,20}login \S{1,200}\s{1,20}password[ \t]{1,20}/g, certain('password')],
  [/\b(?:verification|security|recovery|one-time|2FA|MFA) code(?: is|:) /gi, likely('password')],
  // .pgpass
  [
    /(?:^|[\n"'])[\w.*-]{1,200}:(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:)[\w*-]{1,64}:[\w.@*-]{1,64}:(?=[^\s:])/g,
    certain('password'),
  ],
  [/\bjdbc:oracle:\w{1,8}:\w{1,64}\/([^\s@"']{1,128})(?=@)/g, certain('password')],

  [/\bsend (?:-- )?\\?"([^\s"\\]{1,128})(?=\\{1,2}[rn])/g, likely('password')],
  [/["'](?:md5(?=[0-9a-f]{32}["'])|SCRAM-SHA-256\$)/g, certain('password')],
  [/\btype=["']password["'][^<>]{0,200}? value=/g, likely('password')],
  [/\bDigest [^\n]{0,400}?response=/g, possible('credentials')],
  // The private members of a JSON Web Key.
  [/"(?:d|p|q|dp|dq|qi|k)\\?": ?(?=\\?"[\w-]{42})/g, possible('private-key')],

  // Source code that takes a user and then a password.
  [
    ahead(
      String.raw`(?:\bauth ?[=:] ?[([]|(?:BasicAuth|DigestAuth|basic_auth|[cC]redentials?|PasswordAuthentication|\.login|\.auth|\.authenticate|simple_bind_s)\()${STRING}, ?(?=["'])`,
    ),
    likely('password'),
  ],
  [
    ahead(String.raw`(?:getConnection|mysqli(?:_connect)?|PDO|PlainAuth)\(${STRING}, ?${STRING}, ?(?=["'])`),
    certain('password'),
  ],
  [
    ahead(
      String.raw`(?:jwt\.(?:sign|verify|encode|decode)\((?:\{[^{}\n]{0,200}\}|[\w.]{1,60})|createHmac\(${STRING}), ?(?=["'])`,
    ),
    likely('secret'),
  ],
  [/\b(?:Fernet|hmac\.new|HMAC256)\((?=b?["'])/g, likely('secret')],
  [/\bAC[a-f0-9]{32}["']?[:,] ?/g, possible('token')],
  [/\b(?:AKIA|ASIA)[A-Z0-9]{16}["']?[\s,:/]{1,8}["']?([A-Za-z0-9+/]{40})(?![\w+/])/g, possible('secret')],

  // Fed to a program's standard input.
  [
    ahead(
      String.raw`${FEED}["']?[\w.-]{1,32}:([^\s"'|]{1,256})(?=["']? ?\| ?(?:sudo )?(?:chpasswd|base64(?! -)))`,
    ),
    likely('password'),
  ],
  [
    ahead(
      String.raw`${FEED}(?=(?:"[^"\n]{1,512}"|'[^'\n]{1,512}'|[^\s|]{1,512}) ?\|[^|;&\n]{0,200}?${READS_SECRET})(?!["']?[\w.-]{1,32}:.{1,256}chpasswd)`,
    ),
    certain('password'),
  ],
  [
    ahead(String.raw`${READS_SECRET}[^|;&\n<]{0,120}<<(?:< ?|-? ?["']?\w{1,20}["']?\n(?=\S{1,512}\n))`),
    likely('password'),
  ],
  [
    ahead(
      String.raw`${FEED}(?=\S{1,512} ?>{1,2} ?\S{0,100}(?:pass(?:word|wd)?|token|secret|key)(?:\.txt|_file)?(?:\s|$))`,
    ),
    possible('secret'),
  ],

  // URLs that are themselves the credential.
  [
    /\/\/[\w.-]{0,60}(?:infura|alchemy|quiknode|eth|mainnet|rpc)[\w.-]{0,60}\/(?:v\d\/)?(?!0x)([\w-]{32,40})(?![\w.-])/g,
    possible('api-key'),
  ],
  [
    /\/(?:services|workflows|triggers)\/[TE][A-Z0-9]{6,14}\/[A-Z0-9]{6,16}\/(?:\d{6,24}\/)?([A-Za-z0-9]{16,128})/g,
    certain('webhook'),
  ],
  [
    /\/(?:api\/(?:v\d{1,2}\/)?webhooks\/\d{6,24}|IncomingWebhook|hooks\/catch\/\d{1,12}|with\/key)\/([\w-]{6,256})/g,
    likely('webhook'),
  ],
  [
    /(?:\/(?:web|build_)?hooks?|\/\/(?:hooks?\.[\w.-]{1,80}|hc-ping\.com))\/([\w-]{20,256})(?![\w./-])/g,
    possible('webhook'),
  ],
  [/[?&](?:code|sas|ticket|appid|session|sid)=(?=[\w%.-]{20})/g, possible('token')],
  [/\/(?:reset[-_]password|password[-_]reset|magic[-_]link)\/([\w-]{20,256})/g, possible('token')],
];

export function findByContext(scan: Scan): void {
  if (scan.text.length < 12) return;
  for (const [pattern, hint] of CONTEXTS) {
    eachMatch(scan.text, pattern, (match) => {
      const end = endOf(match);
      if (match[1] === undefined) return scan.value(end, hint);
      scan.literal(end - match[1].length, end, hint);
      return end;
    });
  }
}

const COOKIE_HEADER = /\bcookie\\?["']?(?:: ?|, ?| ?= ?| )\\?["']?|\s-b ["']?/gi;
const COOKIE = /([\w.%-]{1,100})=([^\s;"'`\\&|<>()]{0,4096})(?:; ?)?/y;

/** Any cookie may be a session, so each value that looks generated is masked. Names and preferences stay. */
export function readCookies(scan: Scan, from: number): number {
  let at = from;
  for (let cookie; (cookie = matchAt(scan.text, at, COOKIE)); at = endOf(cookie)) {
    const [, name = '', value = ''] = cookie;
    const isSession = /sess|sid|auth/i.test(name) || hintOfName(name) !== undefined;
    const start = at + name.length + 1;
    const end = value.length < 4096 ? start + value.length : scan.bareEnd(start);
    scan.literal(start, end, (isSession ? likely : possible)('cookie'));
    if (end > endOf(cookie)) return end;
  }
  return at;
}

export function findCookies(scan: Scan): void {
  eachMatch(scan.text, COOKIE_HEADER, (header) => readCookies(scan, endOf(header)));
}

const SECRET_DATA =
  /(?:^|\n)[-+]?([ \t]{0,40})(?:data|stringData):[ \t]{0,8}(?=\r?\n)|\n---|\bkind: (\w{1,40})/g;
const ENTRY = /\r?\n[-+]?([ \t]{1,60})([\w.-]{1,253}): {1,8}/y;

/** Every entry of a Kubernetes Secret in YAML, whatever it is called. */
export function findKubernetesSecrets(scan: Scan): void {
  const { text } = scan;
  if (!text.includes('kind: Secret')) return;
  let values: number[] = [];
  let isSecret = false;
  const endDocument = () => {
    if (isSecret) for (const at of values) scan.value(at, likely('secret'));
    [values, isSecret] = [[], false];
  };
  eachMatch(text, SECRET_DATA, (match) => {
    const [, indent, kind] = match;
    let at = endOf(match);
    if (kind !== undefined) isSecret ||= kind === 'Secret';
    else if (indent === undefined) endDocument();
    else {
      for (let entry; (entry = matchAt(text, at, ENTRY)) && (entry[1] ?? '').length > indent.length;) {
        values.push(endOf(entry));
        at = lineEnd(text, endOf(entry));
      }
    }
    return at;
  });
  endDocument();
}
