// Programs that reach another machine.
import { anyOf, byName, list, setOf } from '../../text';

interface Remote {
  /** What it reaches when nothing says otherwise. */
  name: string;
  /** The options and variables that point it elsewhere. */
  options: string[];
  variables: string[];
}
const remote = (name: string, options = '', variables = ''): Remote => ({
  name,
  options: list(options),
  variables: list(variables),
});

/** They read if the readers say so, and otherwise change something there. */
export const REMOTES = byName({
  'kubectl helm flux velero istioctl helmfile stern': remote(
    'Kubernetes',
    '--context --kube-context --cluster --kubeconfig --as --user',
    'KUBECONFIG',
  ),
  'aws eksctl sam cdk': remote('AWS', '--profile', 'AWS_PROFILE AWS_ACCESS_KEY_ID'),
  'gcloud gsutil bq': remote('Google Cloud', '--project --account --configuration', 'CLOUDSDK_CORE_PROJECT'),
  az: remote('Azure', '--subscription'),
  gh: remote('GitHub', '--hostname', 'GH_HOST'),
  glab: remote('GitLab', '--hostname', 'GITLAB_HOST'),
  terraform: remote("Terraform's state and providers", '', 'AWS_PROFILE TF_WORKSPACE'),
  'psql pgcli pg_isready pg_dump': remote('Postgres', '-h --host -p --port -d --dbname', 'PGHOST PGDATABASE'),
  'mysql mariadb mycli mysqldump': remote('MySQL', '-h --host -P --port -D', 'MYSQL_HOST'),
  'redis-cli': remote('Redis', '-h -p -u'),
  'mongo mongosh': remote('MongoDB', '--host'),
  'clickhouse-client': remote('ClickHouse', '-h --host'),
  [`argocd doctl hcloud linode-cli openstack fly heroku vercel netlify railway nomad vault consul pulumi rclone wrangler firebase
    ansible ansible-playbook salt kops rabbitmqctl kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh sftp`]:
    remote('', '-a --app --context --bootstrap-server'),
});

/** Reads that the readers leave out, since they may show settings or load plugins. */
export const REMOTE_READS = `
  kubectl diff
  terraform plan
  pulumi preview
  helm get|diff
  helmfile diff|list|status
  cdk diff|synth|ls|list
  argocd app diff|logs|manifests
  aws * wait
  aws logs start-query|get-query-results|get-log-events
  aws cloudwatch get-metric-statistics|get-metric-data
  aws cloudformation validate-template
  stern
  ansible * -m=ping|-m=setup !-a|--args
  gh run download
  gh auth status
  gh repo|gist clone
  gh pr checkout
  gh pr|issue|run|release|repo|workflow|label list|view|status|diff|checks|watch
  gh search`;

/** With the option, these only say what they would change. */
export const DRY_RUNS: [string, RegExp][] = [
  [
    'kubectl apply|create|delete|patch|replace|set|label|annotate|scale|expose !--raw|--edit|--enable-* !token',
    /^--dry-run=(?:client|server)$/,
  ],
  ['helm install|upgrade !--post-renderer', /^--dry-run(?:=client)?$/],
  ['ansible-playbook', /^--(?:check|list-(?:tasks|hosts|tags))$/],
];

/** With `-H`, they work on another machine. */
export const SYSTEMD_CLIENTS = setOf('systemctl timedatectl hostnamectl loginctl systemd-analyze');

/** What gets no grant by `gh` gets none by a bare request either. */
export const MERGES_OR_RELEASES = /\/(?:merges?|releases|git\/refs)(?:[/?#]|$)/;

/** They change only this machine's settings, or open a tunnel. */
export const LOCAL_USES = `
  kubectl port-forward
  helm repo add|update
  terraform workspace select !-or-create
  helm package|pull|create`;

/** Everyday changes on a forge, which a grant may name. Merging, approving and releasing are not among them. */
export const FORGE_CHANGES: [string, string][] = [
  ['gh pr create|edit|ready\nglab mr create|update', 'opens and edits pull requests'],
  ['gh pr|issue comment !--delete-last\nglab mr|issue note', 'comments'],
  ['gh|glab issue create|edit|update|close|reopen\ngh|glab label create', 'opens, edits and closes issues'],
];

/** Readers that ask a host: the one that they name, or this one. */
export const LOOKUPS: [string, string][] = [
  ['dig|nslookup|host|whois|ping|traceroute|tracepath\nnc -z\nresolvectl query\ngetent hosts|ahosts', ''],
  [
    `npm|pnpm|yarn view|info|show|outdated|search|whoami|ping
    pip index
    pip -o|--outdated
    cargo|gem|conda|mamba|brew|docker search
    docker manifest
    skopeo|crane`,
    'package registries',
  ],
];

/** With any other option, `curl` or `wget` may reach, read or write something that is not seen. */
export const PLAIN_REQUEST_OPTIONS = byName({
  curl: setOf(`-s -S -L -f -i -I -v -k -g -N -G -q -4 -6 -# -X -H -A -e -m -w -o -O -D -r -u -b -c -d -F -T -- --silent --show-error --location
    --fail --fail-with-body --include --head --verbose --insecure --globoff --no-buffer --get --compressed --request --header --user-agent
    --max-time --connect-timeout --retry --retry-delay --retry-all-errors --retry-connrefused --max-redirs --write-out --output --dump-header
    --remote-name --range --user --cookie --cookie-jar --url --http1.1 --http2 --no-progress-meter --progress-bar --create-dirs --noproxy
    --data --data-raw --data-binary --data-urlencode --json --form --upload-file`),
  wget: setOf(
    '-q -O -S -T -t -c --quiet --output-document --spider --timeout --tries --header --server-response --no-check-certificate',
  ),
});
export const SENDING_OPTIONS = list(
  '-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -u --user -b --cookie',
);
export const SAVING_OPTIONS = list('-o --output -D --dump-header -c --cookie-jar');

export const isMainBranch = anyOf(
  'main master trunk default develop development dev next stable prod production staging release* gh-pages live',
);

/** Git's subcommands that change only this clone and drop nothing, unless the next table names them. */
export const LOCAL_GIT =
  setOf(`add commit switch checkout branch tag stash merge rebase cherry-pick revert reset restore mv rm
  init worktree notes pull bisect merge-tree write-tree commit-tree hash-object update-index sparse-checkout`);

export const DROPPING_GIT = `
  git branch -d|-D|--delete|-f|--force|-M|-C
  git tag -d|--delete|-f|--force
  git stash drop|clear
  git checkout|switch -B|-C|--force-create|-p|--patch
  git rm|mv -f|--force !--cached
  git checkout|restore --pathspec-from-file
  git checkout . --ours|--theirs
  git rebase --skip
  git notes -f|--force
  git notes remove|prune`;
