// Asking a program for its version or its usage.
import { byName, setOf } from '../text';

/** Programs that are known to answer `--version` and `--help` and do nothing else. */
export const ANSWERS_HELP = byName({
  'git gh glab docker docker-compose kubectl helm terraform pulumi gcloud az pip npm fly vercel holdpoint':
    'after subcommands',
  [`node python ruby perl php java javac go cargo rustc rustup gcc g++ clang cc make cmake bash zsh pnpm yarn bun deno tsc uv poetry
    gem bundle composer dotnet swift aws psql mysql sqlite3 redis-cli mongosh curl wget tar sed awk find rm dd rsync chmod
    openssl ansible ansible-playbook pytest ruff eslint prettier brew npx mvn gradle nginx ffmpeg ssh tmux kotlinc scala elixir lua julia zig nvim vim ninja bazel
    protoc conda pipx pg_dump postgres redis-server mongod vault packer minikube kind black mypy jest vitest`]:
    'alone',
});

export const VERSION_OPTIONS = byName({
  'python cargo rustc pip psql mysql ssh tmux curl': '-V',
  'java javac kotlinc ffmpeg terraform': '-version',
  'node ruby php perl lua nginx gcc clang make mvn gradle tsc docker git': '-v',
});

/** Their usage lists the options of the project's plugins, which they load to find out. */
export const LOADS_PLUGINS_FOR_HELP = setOf('pytest composer bundle');

export const SHORT_HELP = setOf('ansible ansible-playbook terraform kubectl helm cargo uv gh');

export const SCRIPT_OR_SUBCOMMAND = setOf('pnpm yarn bun cargo uv poetry');
export const OWN_SUBCOMMANDS = setOf('publish install add remove');

/** They take `--help` for a key, a name or an argument of the task, and go ahead. */
export const IGNORES_HELP = setOf(
  'redis-cli yarn sudo pass gopass diskutil zfs zpool parted nft iex invoke-expression setup.py dokku pkill killall git',
);
