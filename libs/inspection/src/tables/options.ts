// How programs spell their options. An option need be listed only if it may stand before a subcommand, or if its
// value would be mistaken for a file or a script. Options before a subcommand that are not listed are distrusted.
import { byName, list, setOf } from '../text';

const options = (valued: string, switches = '') => ({ valued: setOf(valued), switches: setOf(switches) });

export const OPTIONS = byName({
  git: options(
    '-C -c --git-dir --work-tree --namespace --message --grep --author --format --exclude -e --contains --points-at --sort --max-count',
    '--no-pager -P --no-optional-locks --bare --literal-pathspecs --no-replace-objects',
  ),
  kubectl: options(
    '-n --namespace --context --kubeconfig --cluster --user --as -o --output -l --selector -c --container --request-timeout',
    '-A --all-namespaces',
  ),
  'helm flux velero istioctl': options('-n --namespace --kube-context --context'),
  docker: options(
    '-H --host --context -f --file -p --project-name --profile --project-directory --env-file --format',
  ),
  cargo: options('--bin --manifest-path -p', '-q --locked --frozen --offline'),
  'docker-compose': options('-f --file -p --project-name --profile --project-directory --env-file'),
  aws: options(
    '--profile --region --output --query --endpoint-url',
    '--no-cli-pager --no-paginate --no-sign-request --no-verify-ssl --no-cli-auto-prompt',
  ),
  gcloud: options('--project --account --format --region --zone --filter --configuration', '-q --quiet'),
  az: options('--subscription -g --resource-group -n --name -o --output --query'),
  'gh glab': options('-R --repo -X --method --jq -q -f --raw-field -H --field'),
  terraform: options('-chdir'),
  go: options('-C'),
  npm: options(
    '--prefix -w --workspace --registry --loglevel',
    '-s --silent -g --global --workspaces --if-present',
  ),
  pnpm: options('-C --dir -F --filter', '-r --recursive -s --silent -w -g'),
  'yarn bun': options('--cwd --filter -F', '-s --silent'),
  make: options('-C --directory -f --file -I -o -W', '-s -k -B --silent'),
  systemctl: options('-H -t --type --state -p', '--user --system --no-pager -l --failed -q --quiet'),
  heroku: options('-a --app -n --num'),
  fly: options('-a --app'),
  brew: options('--prefix'),
  ip: options('-n', '-4 -6 -s -br -j -o -c'),
  grep: options('-e --regexp -f --file -A -B -C -m -d --include --exclude --exclude-dir'),
  rg: options(
    '-e --regexp -f --file -A -B -C -m -g --glob -t --type -T --type-not -r --replace -M -j --max-depth --sort',
    '-n -i -F -w -l',
  ),
  fd: options('-e --extension -t --type -d --max-depth -E --exclude'),
  sed: options('-e --expression -f --file -l --line-length'),
  awk: options('-F -v -f'),
  sort: options('-k -t -S -o'),
  cut: options('-d -f -c -b'),
  uniq: options('-f -s -w'),
  xxd: options('-l -s -c -g -o -n', '-ps'),
  'ssh-keygen': options('-f -E'),
  date: options('-d --date -r -v -f'),
  set: options('', '-e -u -x -o'),
  shopt: options('', '-s'),
  read: options('-a -p -d -n -N -t -u'),
  'truncate shred': options('-s --size -n'),
  curl: options(`-X --request -H --header -d --data --data-raw --data-binary --json -F --form -o --output -u --user -T
    --upload-file -A -w -b -c -e -m --url -D -r --max-time --connect-timeout --retry --retry-delay --max-redirs --write-out
    --user-agent --dump-header --range --cookie --cookie-jar --data-urlencode --noproxy`),
  wget: options('-O --output-document -o -P --method --header --post-file -T -t --timeout --tries'),
  'psql pgcli': options('-c --command -h -U -d -p -f'),
  'mysql mariadb mycli': options('-e --execute -h -u -P -D'),
  'redis-cli': options('-h -p -a -n -u --user --pass --pattern', '--tls --raw'),
  rsync: options('-e --exclude --include'),
  uv: options('--directory --project', '-q --quiet --offline'),
  poetry: options('-C --directory', '-q'),
  'head tail': options('-n -c'),
  holdpoint: options('--url --token --data'),
});

/**
 * Long options that write, run or load something, or say which word is a file or a script, in programs that take any
 * prefix of one. An option whose whole name is such a prefix is listed before the longer one.
 */
export const LONG_OPTIONS = byName({
  sed: list('--expression --file --in-place --line-length'),
  sort: list('--output --compress-program --files0-from'),
  'shuf iconv base64': list('--output'),
  'wc du': list('--files0-from'),
  'grep zgrep bzgrep xzgrep': list('--regexp --file --recursive'),
  date: list('--file'),
  journalctl: list('--file --directory --root'),
  'systemctl timedatectl hostnamectl loginctl systemd-analyze': list('--host'),
  tar: list(`--to-command --use-compress-program --checkpoint --checkpoint-action --rsh-command --info-script
    --absolute-names`),
  git: list('--output --contents --file'),
});

/** To a pattern, their `--rec` might be `--recursive`, or any other option that starts so. */
export const ABBREVIATING_PROGRAMS = setOf('git rm chmod chown rsync');

/** On some systems, these take whatever follows an operand for a file. */
export const OPTIONS_FIRST = setOf('tee unzip uniq xxd');

export const IGNORES_CASE = setOf('redis-cli');

/** Other names for a program, and packages that are run by name. */
export const PROGRAM_ALIASES = new Map(
  Object.entries({
    grep: 'egrep fgrep ggrep',
    awk: 'gawk mawk nawk',
    sed: 'gsed',
    rm: 'grm',
    find: 'gfind',
    fd: 'fdfind',
    make: 'gmake',
    node: 'nodejs',
    kubectl: 'oc k kubecolor',
    docker: 'podman nerdctl',
    'docker-compose': 'podman-compose',
    terraform: 'tofu terragrunt',
    fly: 'flyctl',
    serverless: 'sls',
    gradle: 'gradlew',
    mvn: 'mvnw',
    cdk: 'aws-cdk cdktf',
    firebase: 'firebase-tools',
    netlify: 'netlify-cli ntl',
    eas: 'eas-cli',
    vercel: 'vc',
    sequelize: 'sequelize-cli',
    vsce: '@vscode/vsce ovsx',
    changeset: '@changesets/cli',
    typeorm: 'typeorm-ts-node-commonjs typeorm-ts-node-esm',
    'redis-cli': 'valkey-cli keydb-cli',
    'manage.py': 'django-admin django',
    rails: 'rake',
    vault: 'bao',
    holdpoint: 'holdpoint.js',
    bfg: 'bfg.jar',
    mkfs: 'mke2fs mkswap mkdosfs mkntfs newfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.ntfs mkfs.exfat mkfs.f2fs',
  }).flatMap(([program, names]) => [...setOf(names)].map((name) => [name, program] as const)),
);

/** With one of these options the program only says what it would do. */
export const DRY_RUN_OPTIONS = byName({
  'git make': setOf('-n --dry-run'),
  'kubectl helm npm pnpm cargo poetry uv rclone wrangler semantic-release release-it dart flutter deno jsr':
    setOf('--dry-run'),
  aws: setOf('--dryrun --dry-run'),
  'ansible-playbook': setOf('--check -C --syntax-check --list-tasks --list-hosts --list-tags'),
  alembic: setOf('--sql'),
  'manage.py': setOf('--plan --check'),
  artisan: setOf('--pretend'),
});
