// Commands that only read or print. A wrong entry here lets a call through unasked, so each one bars the options
// with which its program writes or runs something. What checks a project, such as `terraform validate`, counts with
// builds and tests: it may load the project's own plugins.
import { anyOf, byName } from '../text';

const FILES_AND_TEXT = `
  ls|dir|cat|tac|head|tail|wc|nl|cut|tr|paste|join|comm|cmp|diff|diff3|fold|fmt|expand|unexpand|column|rev|od|hexdump
  stat|du|df|realpath|readlink|basename|dirname|pwd|cd|pushd|popd|dirs|echo|seq|expr|true|false|:|test|[|sleep|exit|wait
  grep|zgrep|zcat|bzcat|xzcat|zstdcat|jq|strings|cksum|sum|b2sum|md5|md5sum|sha1sum|sha224sum|sha256sum|sha384sum
  sha512sum|shasum|numfmt|factor|cal|bc|pr|tsort|look|zipinfo|getfacl|lsattr|namei|eza|exa|lsd|tokei|read|break|continue
  nm|readelf|objdump|otool|size|pdfinfo|more|envsubst|colordiff|findmnt|mountpoint|locate|yes
  printf !-v
  base64|base32|shuf|iconv !-o|--output
  sort !-o|--output|--compress-program
  tree !-o|-R
  file !-C|--compile
  less !-o|-O|--log-file|--LOG-FILE !+*
  bat !--pager|--generate-config-file !cache
  rg !--pre|--hostname-bin
  ag|ack !--pager|--output
  fd !--exec|--exec-batch|-x|-X
  yq !-i|--inplace|--in-place|-s|--split-exp
  xmllint !-o|--output|-output|--shell|-shell
  cloc !--out|--report-file|--strip-comments|--sql|--ignored|--found|--counted|--categorized|--extract-with
  unzip -l|-t|-p|-Z !-d|-T
  gzip|gunzip|bzip2|xz -l|-t|-c|--list|--test|--stdout !-S
  openssl x509 -noout !-out|-engine|-provider|-CAcreateserial|-writerand
  openssl version
  openssl dgst|sha256|sha1|md5 !-out|-engine|-provider|-writerand
  ssh-keygen -l !-R|-p|-t|-A|-H|-c|-s|-k
  shellcheck|tldr|help
  shopt globstar|nullglob|extglob $
  set -e|-u|-x|-o`;

const SYSTEM = `
  whoami|id|groups|who|w|users|last|uname|arch|nproc|uptime|free|vmstat|iostat|mpstat|ps|pgrep|pidof|pstree|top|lsof|tty
  lscpu|lsblk|lsusb|lspci|lsmod|lsmem|lsb_release|sw_vers|vm_stat|getconf|getent|locale|which|whereis|type|printenv
  jobs !-x
  ulimit|locale $
  netstat|dig|nslookup|host|whois|ping|traceroute|apropos|whatis|dpkg-query|pg_isready
  command -v|-V
  blkid !-g|-w|--garbage-collect
  fdisk -l|--list
  env|mount|ifconfig|alias|history|umask $ !-a|-c|-d|-w|-r|-n|-S|--all|--split-string
  hostname $ !-F|-b|--file|--boot
  man !-P|-H|-C|--pager|--html|--config-file
  ss !-K|--kill|-D|--diag
  dmesg !-c|-C|-D|-E|-n|--clear|--read-clear|--console-off|--console-on|--console-level
  sysctl !-w|-p|-f|--write|--load|--system !*=*
  journalctl !--vacuum-size|--vacuum-time|--vacuum-files|--rotate|--flush|--sync|--setup-keys|--update-catalog|--cursor-file|--relinquish-var
  systemctl status|show|cat|is-active|is-enabled|is-failed|list-*
  service * status
  timedatectl|hostnamectl $
  timedatectl|hostnamectl|supervisorctl status
  launchctl list|print
  pm2 list|ls|status|logs|show|describe
  crontab -l $ !-r|-e
  nvidia-smi $ !-r|-pl|-pm|-e|-c|-ac|-f|--gpu-reset|--power-limit|--persistence-mode|--filename
  ip a|addr|address|r|route|l|link|neigh|rule $
  ip a|addr|address|r|route|l|link|neigh|rule show|list|get
  zfs|zpool list|status|get`;

const GIT_ACTIVE = '!--output|--ext-diff|--textconv|--open-files-in-pager|--upload-pack|--exec|--filters';
const BRANCH_CHANGES =
  '!-d|-D|-m|-M|-c|-C|-f|-u|-t|--delete|--move|--copy|--force|--set-upstream-to|--unset-upstream|--edit-description';
const CONFIG_CHANGES = '!--unset|--unset-all|--add|--replace-all|--edit|-e|--remove-section|--rename-section';

const SOURCE_CONTROL = `
  git status|log|diff|show|blame|annotate|shortlog|whatchanged|describe|rev-parse|rev-list|merge-base|name-rev ${GIT_ACTIVE}
  git ls-files|ls-tree|cat-file|show-ref|show-branch|for-each-ref|count-objects|check-ignore|check-attr|cherry ${GIT_ACTIVE}
  git diff-tree|diff-index|diff-files|range-diff|verify-commit|verify-tag|var|version ${GIT_ACTIVE}
  git grep !-O ${GIT_ACTIVE}
  git ls-remote !-u !ext::* ${GIT_ACTIVE}
  git branch $ ${BRANCH_CHANGES}
  git branch -l|--list|--merged|--no-merged|--no-contains ${BRANCH_CHANGES}
  git tag $ !-d|--delete
  git tag -l|--list|--merged !-d|--delete
  git remote|reflog|submodule $ ${GIT_ACTIVE}
  git remote show|get-url
  git reflog show|head|main|master ${GIT_ACTIVE}
  git stash|notes list|show ${GIT_ACTIVE}
  git worktree list
  git reflog -n ${GIT_ACTIVE} !expire|delete|drop|write
  git help !-w|--web|-i|--info
  git clean -n|--dry-run !-f|--force|-i|--interactive|--no-dry-run|-e|--exclude
  git apply --check|--stat|--numstat !--apply|--build-fake-ancestor
  git bisect log
  git sparse-checkout list
  git submodule|lfs status|ls-files
  git config --get|--get-all|--get-regexp|--list|-l ${CONFIG_CHANGES}
  git config get|list
  git config *.* $ ${CONFIG_CHANGES}
  git symbolic-ref head $ !-d|--delete
  git fsck !--lost-found
  hg|svn status|st|log|diff|info|blame|cat|ls !--config|--diff-cmd|-o|--output
  gh|glab pr|mr|issue|run|release|repo|workflow|gist|label|ci|cache|variable|secret list|view|status|diff|checks|watch !-w|--web
  gh search|status
  gh|glab auth status
  gh|glab api !-X|--method|-f|-F|--field|--raw-field|--input`;

const PACKAGES = `
  npm|pnpm ls|list|ll|view|info|show|outdated|why|explain|search|root|prefix|whoami|ping|fund
  npm|pnpm|yarn audit $ !--fix
  npm|pnpm|yarn config|pkg get|list
  npm run $
  yarn list|info|why|outdated
  npm|pnpm|yarn|bun -v $
  pip list|show|freeze|check !--log|--python
  uv pip list|show|freeze|tree
  poetry|pdm show
  conda|mamba list|info|search
  conda|mamba env list
  gem list|info|search|which
  bundle list|show|info|outdated
  composer show|outdated|why|licenses
  cargo tree|metadata|search|version !--config
  rustup show
  go version|doc
  go env !-w|-u
  go list !-toolexec|-mod|-export
  go mod graph|why
  dotnet --info|--list-sdks|--list-runtimes $
  brew list|ls|info|search|outdated|deps|leaves|config
  brew --prefix|--cellar|--repository $
  
  apt list|show|search|policy !-o|-c
  apt-cache search|show|policy|depends|rdepends|madison
  dpkg -l|-L|-s|-S|--list !-i|-r|-P|--install|--remove|--purge|--configure
  rpm -q !-e|-i|-U|--pipe|--eval|-E
  dnf|yum|apk|snap list|info|search
  pyenv|rbenv|nvm|asdf versions|version|ls|list|current`;

const DOCKER_READS = 'ps|ls|logs|inspect|top|port|images|history|df|info|version|stats|diff|events|search';

const OPERATIONS = `
  docker ${DOCKER_READS}
  docker container|image|volume|network|system|context|service|node|stack|buildx|manifest|compose ${DOCKER_READS}
  docker compose config !-o|--output|--lock-image-digests
  docker-compose ps|ls|logs|top|port|images|version|config !-o|--output
  kubectl get|describe|logs|top|explain|version|api-resources|api-versions|events|wait
  kubectl cluster-info $
  kubectl diff
  kubectl kustomize !-o|--output|--enable-alpha-plugins|--enable-exec|--enable-helm
  kustomize build !-o|--output|--enable-alpha-plugins|--enable-exec|--enable-helm
  kubectl config view|current-context|get-contexts|get-clusters
  kubectl rollout status|history
  kubectl auth can-i|whoami
  helm list|ls|status|history|show|search|version|get|env
  helm repo|dependency|plugin list
  helm template !--output-dir|--post-renderer|--dependency-update
  argocd app|cluster|proj|repo list|get|history
  flux get|logs|check|tree
  eksctl|kind|velero|kops get
  minikube status|ip
  istioctl version|analyze|proxy-status
  terraform show|output|version
  terraform providers $
  terraform state|workspace list|show
  terraform fmt -check !-write
  pulumi whoami|about|version
  pulumi stack ls|output|history
  aws * describe-*|list-*|batch-get-item|filter-log-events|lookup-events|head-object|head-bucket
  aws * get-* !get-object*|get-*media*|get-export|get-sdk|get-*output|get-*block|get-clip|get-configuration|get-latest-*|get-*shadow|get-*asset|get-*content|get-*schema|get-*version|get-*snapshot|get-read-set|get-reference|get-*frame|get-map-*|get-tile|get-*stream|get-*file|get-*results|get-profile
  aws dynamodb scan|query
  aws s3 ls
  aws logs tail
  aws configure list
  gsutil ls|du|stat|cat
  bq ls|show|head
  rclone ls|lsd|lsl|lsf|size|about !--log-file|--password-command
  fly status|logs|releases|version
  fly apps|machine|machines|volumes|secrets list
  heroku logs|ps|apps|releases|status|apps:info|pg:info $
  vercel ls|list|logs|inspect|whoami
  netlify|railway|nomad|vault|vagrant status
  nomad job|node|alloc status|logs
  redis-cli ping|info|dbsize|get|mget|keys|scan|ttl|type|exists|hget|hgetall|llen|lrange|smembers|scard|zrange|zcard|xlen !--eval|--rdb
  kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --list|--describe !--delete|--create|--alter|--execute
  holdpoint approvals|tool-approvals|show|tasks|why
  nginx -t|-T $ !-s
  ffprobe|mediainfo|identify !-o|-report|--logfile|-write`;

export const READERS = [FILES_AND_TEXT, SYSTEM, SOURCE_CONTROL, PACKAGES, OPERATIONS].join('\n');

const acts =
  anyOf(`create* delete* update* set* unset add* remove* deploy start stop restart reset* run-* ssh scp cp mv rm
  rsync import export enable disable apply submit execute call invoke publish patch resize attach* detach* login
  activate* install cancel* restore* rollback promote* upload* download* sync clone suspend resume undelete`);

/** Tools whose verb follows any number of groups. `names` is how many operands may follow the verb. */
export const CLOUD_READERS = byName({
  gcloud: { reads: anyOf('list describe get-iam-policy get-value ls read info version'), acts, names: 1 },
  az: { reads: anyOf('list show version list-locations'), acts, names: 0 },
  doctl: { reads: anyOf('list ls get'), acts, names: 1 },
});

/** Programs that are known to answer `--version` and `--help` and do nothing else. */
export const ANSWERS_HELP = byName({
  'git gh glab docker docker-compose kubectl helm terraform pulumi gcloud az cargo pip npm fly vercel holdpoint':
    'after subcommands',
  [`node python ruby perl php java javac go rustc rustup gcc g++ clang cc make cmake bash zsh pnpm yarn bun deno tsc uv poetry
    gem bundle composer dotnet swift aws psql mysql sqlite3 redis-cli mongosh curl wget tar sed awk find rm dd rsync chmod
    openssl ansible ansible-playbook pytest ruff eslint prettier brew npx mvn gradle nginx ffmpeg ssh tmux kotlinc scala elixir erl lua julia zig nvim vim ninja bazel
    protoc conda pipx pg_dump postgres redis-server mongod vault packer minikube kind black mypy jest vitest`]:
    'alone',
});

export const VERSION_OPTIONS = byName({
  'python cargo rustc pip psql mysql ssh tmux curl': '-V',
  'java javac kotlinc ffmpeg terraform': '-version',
  'node ruby php perl lua nginx gcc clang make mvn gradle tsc docker git': '-v',
});
