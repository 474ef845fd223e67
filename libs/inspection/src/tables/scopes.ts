// How much of a command a grant names. The default is the program and its first operand.
import { setOf } from '../text';

/** Interpreters, wrappers, and options that choose the program to run. */
export const NEVER_GRANTED = `
  awk|deno|irb|ipython|expect|tclsh|java|jshell|vi|vim|nvim|ex|ed|emacs|gdb|less|man|tmux|screen|script|socat|nc|crontab
  env|xargs|eval|exec|sudo|command|trap|alias|export|declare|typeset|set|shopt|hash|enable|npx|watch|time|ansible
  psql|mysql|mariadb|sqlite3|duckdb|mongo|mongosh|redis-cli|sqlcmd|cqlsh|clickhouse-client
  bun -e|--eval|-p|--print
  docker|docker-compose|kubectl ... run|exec
  git config|submodule|bisect|difftool|mergetool
  git -O|--open-files-in-pager|--exec|--exec-path|--upload-pack|--receive-pack|--ext-diff|--config-env|--template|--config|--output
  git clone -u|-c
  npm|pnpm|yarn --script-shell|--node-options|--userconfig|--shell-mode|--config.script-shell
  make -f|--file|--makefile|--eval|-E
  make ... *=*
  go -exec|-toolexec|-vettool|--exec|--toolexec
  cargo --config|-Z
  rg --pre|--hostname-bin
  sort --compress-program
  tar -I|-F|--checkpoint-action|--rsh-command|--info-script
  zip -TT|--unzip-command
  rsync|scp -e|-S|-o|--rsh|--rsync-path
  rails runner|console|r|c
  kubectl --kubeconfig`;

/** Their operands are files or text. */
export const NO_SUBCOMMANDS =
  setOf(`cd ls cat head tail wc grep rg find fd tree stat file du df diff sort uniq cut tr jq yq
  sed echo printf test [ pwd which date ps touch mkdir rmdir rm cp mv ln chmod tee tar zip unzip gzip gunzip patch curl wget
  sleep kill pytest jest vitest mocha rspec phpunit tsc eslint prettier black isort mypy flake8 pylint rubocop gofmt rustfmt
  shellcheck code open gcc g++ clang cc rustc javac`);

/** The first match counts. */
export const SUBCOMMAND_DEPTHS: { commands: string; depth: number | 'all' }[] = [
  { commands: 'make|just|task|gradle|mvn|rails|sbt|turbo|gcloud|az', depth: 'all' },
  { commands: 'yarn workspace * run', depth: 4 },
  { commands: 'yarn workspace', depth: 3 },
  {
    commands: `npm|pnpm|yarn|bun|composer|nx run|run-script|config|cache|global
      docker compose|container|image|volume|network|system|buildx
      git stash|remote|worktree|lfs|notes
      kubectl config|rollout|create|set
      go mod|tool|run
      uv pip|tool
      helm repo|plugin|dependency
      terraform state|workspace
      gh|glab|aws|doctl`,
    depth: 2,
  },
];
