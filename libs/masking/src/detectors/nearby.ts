// A generated word with no name is usually an id, which a reviewer needs. It is masked only beside a cue.
import { isDescriptor, possible } from '../judge/names';
import { isScrambled } from '../judge/randomness';
import type { Scan } from '../scan';
import { eachMatch, endOf } from '../search';

const WORD =
  /(?<=^|[\s"'`(]|:(?=\w))[A-Za-z0-9][\w+/=!@#$%^*~.-]{11,512}(?<!\.)(?=\.?(?:[\s"'`),]|\\[nr]|$))/g;
const SPEAKS_OF_SECRETS =
  /(?<![\w/.-])(?:pass(?:word|phrase|code)s?|tokens?|secrets?|credentials?|creds|keys?|log ?in)(?![\w/=-])|\bsmtp\.\S{1,60} \S{1,60}:$|\/user:\S{1,60} $/i;
const NAMES_IT_AFTERWARDS =
  /^["'`]? (?:is|as|for) (?:the|my|your|our|an?) (?:\w{1,20} ){0,2}(?:password|token|secret|key)\b/i;
const IS_PUBLIC =
  /public|pubkey|publishable|certificate|fingerprint|ssh-(?:rsa|ed25519)|ecdsa-|(?:page|next|site)[ _]?(?:token|key)/i;
/** Short options that take a password, key or token in most programs that give them a generated value. */
const SHORT_OPTION = /\s-(?:[pPktw]|pw)[ :]["']?$/;
const CLIENT_ARGUMENT =
  /(?:[cC]lient|Api|API|SDK|[aA]uth\w{0,12}|[lL]ogin|[cC]onnect|init(?:ialize)?|[cC]onfigure|Credentials?|algoliasearch|\bnew [A-Z]\w{1,30})(?:\.new)?\((?:["'][^"'\n]{0,60}["'], ?){0,2}["']$/;
/** Object ids such as `cus_…`, addresses, digests and UUIDs. */
const IDENTIFIER =
  /^(?:[a-z]{2,8}_[A-Za-z0-9_]{10,40}$|0x|sha\d{1,3}[-=]|[0-9a-f]{8}-[0-9a-f]{4}-|[A-Za-z_-]{2,40}=[^=])/;

export function findBesideCues(scan: Scan): void {
  const { text } = scan;
  eachMatch(text, WORD, (match) => {
    const [word] = match;
    const isMixed = /[a-z]/.test(word) && /[A-Z]/.test(word);
    if (!(isMixed || /^[0-9a-f]{32,64}$/.test(word)) || IDENTIFIER.test(word) || !isScrambled(word)) return;
    const before = text.slice(Math.max(0, match.index - 80), match.index);
    const isArgument = word.length >= 20 && /["']$/.test(before) && CLIENT_ARGUMENT.test(before);
    const isCued =
      isMixed &&
      (SHORT_OPTION.test(before.slice(-6)) ||
        SPEAKS_OF_SECRETS.test(before) ||
        NAMES_IT_AFTERWARDS.test(text.slice(endOf(match), endOf(match) + 70)));
    if (!(isArgument || isCued) || IS_PUBLIC.test(before)) return;
    if (isArgument || !isDescriptor(before.slice(-24).replace(/ is $|[^]{0,24}\n/, ''))) {
      scan.literal(match.index, endOf(match), possible('secret'));
    }
  });
}
