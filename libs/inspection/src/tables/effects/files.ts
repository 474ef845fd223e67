// What the everyday programs do with their operands.
import { byName, list, setOf } from '../../text';

export interface FileUse {
  /** What becomes of each operand, and of the last if that differs. */
  each: 'read' | 'write' | 'delete' | 'move';
  last?: 'write';
  /** The only options with which that is the whole story. */
  options: RegExp;
}

export const FILE_USES = byName<FileUse>({
  mkdir: { each: 'write', options: /^(?:-[pv]|--parents)$/ },
  touch: { each: 'write', options: /^-[acm]$/ },
  tee: { each: 'write', options: /^(?:-[ai]|--append)$/ },
  truncate: { each: 'write', options: /^(?:-s|--size)$/ },
  'rm rmdir unlink rimraf trash': { each: 'delete', options: /^(?:-[rRfvd]|--(?:force|recursive|verbose))$/ },
  cp: { each: 'read', last: 'write', options: /^(?:-[rRafpvnuT]|--(?:recursive|force|archive|no-clobber))$/ },
  mv: { each: 'move', last: 'write', options: /^(?:-[fvnT]|--force)$/ },
  // What a link leads to can be written through it.
  ln: { each: 'write', last: 'write', options: /^-[sfnv]$/ },
});

/** Their operands are not files that they open. */
export const OPENS_NOTHING =
  setOf(`echo printf basename dirname which whereis type man tr seq : true false test [ sleep exit expr
  ps pgrep pidof lsof id date pwd read wait break continue set shopt command printenv help uname getent sysctl cal yes
  systemctl journalctl ss netstat ip top free uptime whoami hostname nproc df tmux brew`);

/** Of those, the options that do name one. */
export const FILE_OPTIONS = byName({
  date: list('-f --file'),
  journalctl: list('-i --file -D --directory --root'),
});

/** Readers that take an address where a file would stand. */
export const OPENS_ADDRESSES = setOf('xmllint ffprobe mediainfo svn');

/** With no operand they read their input. Any other reader then looks at the folder that it is in. */
export const FILTERS =
  setOf(`cat tac head tail wc nl cut sort uniq grep sed awk jq yq paste column fold fmt rev od xxd hexdump tee less more
  base64 md5 md5sum sha1sum sha256sum shasum cksum strings numfmt bc`);

/** Builtins that change nothing outside the shell. */
export const INERT = setOf('unset export local return shift disown clear set wait deactivate');

/** Readers that write only where one of these options says. */
export const OUTPUT_OPTIONS = byName({ 'sort base64 shuf iconv tree': list('-o --output') });

/** A program that no table knows is taken to run one of these, if it is given its name first. */
export const WORTH_WRAPPING = setOf(
  `git gh rm sh bash zsh python node npm npx pnpm yarn kubectl helm terraform aws gcloud docker curl ssh sudo psql cargo`,
);
