// What programs do with the paths that they are given. A program that is not listed is taken to read them.
import { setOf } from '../text';

export const TAKES_NO_FILES = setOf(
  'echo printf basename dirname which type man export unset tr seq : true false',
);

const PATCHES =
  '-p|--patch|-u|-U|-L|-c|--cc|--unified|--word-diff|--color-words|--patch-with-stat|--patch-with-raw';

/** They look at a file's name and attributes, and do not open it. */
export const NEVER_OPENING = `
  ls|stat|df|fd|test|[|cd|pushd|realpath|readlink|eza|lsof|getfacl|namei|pgrep|ps|id|groups|dig|host|nslookup|ping|getent
  lsblk
  tree !--fromfile
  du|find !--files0-from|-files0-from
  git status|check-ignore|ls-files|ls-tree|branch|tag|rev-parse|merge-base
  git log !${PATCHES}
  docker|docker-compose|systemctl|gh|glab|npm|pnpm|yarn|pip|brew`;

/** They never show a file's contents. */
export const NAMES_ONLY = `
  ls|tree|stat|file|du|df|find|fd|test|[|cd|pushd|realpath|readlink|wc|touch|mkdir|rmdir|rm|chmod|chown|chgrp|tee|eza
  ssh-keygen|ssh-add|ssh-copy-id|ssh-keyscan|md5sum|sha1sum|sha256sum|shasum|lsof|getfacl|mkcert|pwd|whoami|date|exit
  git add|rm|status|check-ignore|ls-files|commit|update-index|restore|checkout|switch|branch|reset|config
  git log !${PATCHES}
  openssl genrsa|genpkey|req|x509|ecparam|verify|s_client|dhparam
  grep|rg -l|-q|-c|--files|--files-with-matches|--files-without-match|--count|--quiet
  grep -L`;

/** They print the names that match their operands. */
export const NAME_LISTERS = `
  ls|realpath|readlink|locate
  grep|rg !-v
  git ls-files`;

/** The operand after these is a pattern or a script. */
export const PATTERN_FIRST = `
  grep|rg|ag|ack|zgrep|bzgrep|xzgrep|sed|awk|jq|yq|pgrep|fd
  git grep`;

/** The last operand is written. */
export const COPIERS = setOf('cp install ln rsync scp');

/** Every operand may be written, moved or removed. */
export const CHANGERS =
  setOf(`tee rm mv sed perl ruby truncate shred touch chmod chown unlink sponge yq ed ex vi vim
  nano emacs code patch sd rimraf trash blkdiscard wipefs`);

export const OUTPUT_OPTIONS = setOf('-o -O --output --output-document --out -out --filename');

/** Their value is prose or a pattern. */
export const TEXT_OPTIONS = setOf(`-m --message --title --body --notes --grep --exclude --exclude-dir --ignore
  --ignore-pattern --filter --format --pretty --query --jq --search --regexp --expression -S -G -x`);

/** Their value is a credential that the program signs in with, and does not show. */
export const USING_OPTIONS =
  setOf(`-i --identity --identity-file --env-file --kubeconfig --key --cert --cacert
  --private-key --key-file --ssl-key --tls-key --vault-password-file --netrc-file --userconfig -var-file -state`);
