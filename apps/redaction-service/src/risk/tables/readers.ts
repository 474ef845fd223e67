// Commands that only read or print. A wrong entry here lets a call through unasked, so each one bars the options
// with which its program writes or runs something. What checks a project, such as `terraform validate`, counts with
// builds and tests: it may load the project's own plugins. So does what evaluates a project's file, such as a Gemfile.
import { anyOf, byName } from '../text';

const FILES_AND_TEXT = `
  ls|dir|cat|tac|head|tail|wc|nl|cut|tr|paste|join|comm|cmp|diff|diff3|fold|fmt|expand|unexpand|column|rev|od|hexdump
  stat|du|df|realpath|readlink|basename|dirname|pwd|cd|pushd|popd|dirs|echo|seq|expr|true|false|:|test|[|sleep|exit|wait
  grep|zgrep|zcat|bzcat|xzcat|zstdcat|jq|strings|cksum|sum|b2sum|md5|md5sum|sha1sum|sha224sum|sha256sum|sha384sum
  sha512sum|shasum|numfmt|factor|cal|bc|pr|tsort|look|zipinfo|getfacl|lsattr|namei|eza|exa|lsd|tokei|read|break|continue
  readelf|otool|size|pdfinfo|more|colordiff|findmnt|mountpoint|locate|yes|zdiff|zcmp|bzgrep|xzgrep|lz4cat
  nm|objdump !--plugin
  base64|base32|shuf|iconv !-o|--output
  sdiff !-o|--output|--diff-program
  tee /dev/null|/dev/stderr $
  sort !-o|--output|--compress-program
  tree !-o|-R
  file !-C|--compile
  less !-o|-O|-k|--log-file|--LOG-FILE|--lesskey-file|--lesskey-src|--lesskey-content !+*
  bat|batcat !--pager|--generate-config-file !cache
  rg !--pre|--hostname-bin
  ag|ack !--pager|--output|--ackrc
  fd !--exec|--exec-batch|-x|-X
  yq !-i|--inplace|--in-place|-s|--split-exp|--split-exp-file|--from-file
  xmllint --xpath|--format =--xpath|--format|--html|--nonet
  cloc =--by-file|--exclude-dir|--exclude-ext|--exclude-lang|--include-lang|--include-ext|--json|--csv|--md|--quiet|--vcs=git
  unzip -l|-t|-p|-Z !-d|-T
  gzip|gunzip|bzip2|xz|unxz -l|-t|-c|--list|--test|--stdout =-l|-t|-c|-d|-v|-q|-k|-9|--list|--test|--stdout|--decompress
  openssl x509|crl -noout !-new|-out|-engine|-provider|-CAcreateserial|-writerand
  openssl req -noout -in !-new|-newkey|-x509|-x509v1|-precert|-CA|-keyout|-config|-out|-engine|-provider|-writerand
  openssl version
  openssl dgst|sha256|sha1|md5 !-out|-engine|-provider|-writerand
  ssh-keygen -l =-l|-f|-E|-v
  ssh-add -l|-L $ =-l|-L
  help
  shopt globstar|nullglob|extglob $
  set -e|-u|-x $ =-e|-u|-x
  set pipefail|errexit|nounset|xtrace -o $ =-e|-u|-x|-o`;

const SYSTEM = `
  whoami|id|groups|who|w|users|last|uname|arch|nproc|uptime|free|vmstat|iostat|mpstat|ps|pgrep|pidof|pstree|top|lsof|tty
  lscpu|lsblk|lsusb|lspci|lsmod|lsmem|lsb_release|sw_vers|vm_stat|getconf|getent|locale|which|whereis|type
  printenv *
  lsns|lslocks|lsipc|pmap|pwdx|getcap|getenforce|sestatus|logname|lastb|tracepath|system_profiler
  jobs !-x
  ulimit|locale $
  ping !-f
  pidstat !-e
  ufw status
  iptables|ip6tables -L|-S =-L|-S|-n|-v|-t|--line-numbers
  tmux ls|list-sessions|list-windows $ =-a
  arp $ =-a|-n
  route $ =-n
  netstat|dig|nslookup|host|whois|traceroute|apropos|whatis|dpkg-query|pg_isready
  command -v|-V
  blkid !-g|-w|--garbage-collect
  fdisk -l|--list
  mount|alias|umask $ =-l
  ifconfig $ =-a
  ifconfig * $ =-a
  swapon --show|-s $ =--show|-s
  hostname $ !-F|-b|--file|--boot
  man !-P|-H|-C|--pager|--html|--config-file
  ss !-K|--kill|-D|--diag
  dmesg !-c|-C|-D|-E|-n|--clear|--read-clear|--console-off|--console-on|--console-level
  sysctl !-w|-p|-f|--write|--load|--system !*=*
  journalctl !--vacuum-size|--vacuum-time|--vacuum-files|--rotate|--flush|--sync|--setup-keys|--update-catalog|--cursor-file|--relinquish-var|--smart-relinquish-var
  systemctl status|show|cat|is-active|is-enabled|is-failed|list-*
  systemctl --failed $
  systemctl is-system-running|get-default
  systemd-analyze blame|critical-chain|time
  loginctl list-*
  resolvectl status|query
  service * status $
  timedatectl|hostnamectl $
  timedatectl|hostnamectl|supervisorctl status
  launchctl list
  pm2 list|ls|status|logs
  crontab -l $ !-r|-e
  nvidia-smi $ =-L|-q|--list-gpus|--query-gpu|--query-compute-apps|--format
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
  git diff-tree|diff-index|diff-files|range-diff|verify-commit|verify-tag|var|version|check-ref-format|patch-id ${GIT_ACTIVE}
  git grep !-O ${GIT_ACTIVE}
  git ls-remote !-u !ext::* ${GIT_ACTIVE}
  git branch $ ${BRANCH_CHANGES}
  git branch -l|--list|--merged|--no-merged|--no-contains ${BRANCH_CHANGES} !--no-list
  git tag $ !-d|--delete
  git tag -l|--list|--merged|--no-merged !-d|--delete|-a|-s|-f|-m
  git remote|reflog|submodule $ ${GIT_ACTIVE}
  git remote show|get-url
  git reflog show|head|main|master|origin/* ${GIT_ACTIVE}
  git stash|notes list|show ${GIT_ACTIVE}
  git worktree list
  git reflog -n ${GIT_ACTIVE} !expire|delete|drop|write
  git help !-w|--web|-i|--info
  git clean -n|--dry-run !-f|--force|-i|--interactive|--no-dry-run|-e|--exclude
  git apply --check|--stat|--numstat !--apply|--build-fake-ancestor
  git bisect log
  git sparse-checkout list
  git submodule|lfs status|ls-files
  git submodule summary
  git config --get|--get-all|--get-regexp|--list|-l ${CONFIG_CHANGES}
  git config get|list
  git config *.* $ ${CONFIG_CHANGES}
  git symbolic-ref head|refs/remotes/* $ !-d|--delete
  git fsck !--lost-found
  hg|svn status|st|log|diff|info|blame|cat|ls !--config|--diff-cmd|-o|--output
  gh pr|issue|run|release|repo|workflow|gist|label|cache|variable|secret|ruleset|project|org|extension list|ls|view|status|diff|checks|watch !-w|--web
  gh run list !--web
  glab mr|issue|release|repo|label list|view|diff !-w|--web
  glab ci list|status|trace
  gh search|status !-w|--web
  gh|glab auth status
  gh api -X=get|--method=get =-X=get|--method=get|-f|--raw-field|--jq|-q|--paginate
  gh|glab api !-X|--method|-f|-F|--field|--raw-field|--input`;

const PACKAGES = `
  npm|pnpm ls|list|ll|view|info|show|outdated|why|explain|search|root|prefix|whoami|ping
  npm|pnpm|yarn config|pkg get *
  npm config list|ls
  npm dist-tag ls
  npm run $
  yarn list|info|why|outdated
  npm|pnpm|yarn|bun -v $
  pip list|show|freeze !--log|--log-file|--local-log|--python
  pip index versions !--log|--log-file|--local-log|--python
  pipx list
  uv pip list|show|freeze|tree !-p|--python
  uv python|tool list
  poetry show
  poetry env info|list
  conda|mamba list|info|search
  conda|mamba env list
  gem list|info|search|which
  composer show|outdated|why|licenses --no-plugins
  cargo search|version !--config|-Z
  cargo tree|metadata --locked|--frozen !--config|-Z
  cargo metadata --no-deps !--config|-Z
  rustup toolchain|target|component list
  go version|doc
  go env !-w|-u
  go list !-toolexec|-mod|-export|-compiled|--toolexec|--mod|--export|--compiled
  go mod graph|why
  dotnet --info|--list-sdks|--list-runtimes $
  brew list|ls|info|search|outdated|deps|uses|leaves|config !--github|--graph !*.rb
  brew services list
  brew --prefix|--cellar|--repository $
  apt list|show|search|policy !-o|-c|--option|--config-file
  apt-cache search|show|policy|depends|rdepends|madison !-o|-c|-p|-s|--option|--config-file
  apt-mark showhold|showmanual
  dpkg -l|-L|-s|-S|--list|--get-selections =-l|-L|-s|-S|--list|--get-selections
  rpm -q =-q|-a|-i|-l|-f|-p|-R|--last|--requires|--provides|--changelog
  dnf|yum|apk|snap list|info|search !-U|--update-cache|--refresh
  pyenv|rbenv|nvm|asdf versions|version|ls|list|current !all`;

const DOCKER_READS = 'ps|ls|logs|inspect|top|port|images|history|df|info|version|stats|diff|events|search';
// The whole configuration has the values of `.env` filled in.
const COMPOSE_NAMES =
  '--services|--volumes|--images|--profiles !-o|--output|--lock-image-digests|--environment';

const REDIS_OPTIONS = '=-h|-p|-n|-u|-a|-c|-1|--user|--pass|--tls|--raw|--json';

const OPERATIONS = `
  docker ${DOCKER_READS}
  docker container|image|volume|network|system|context|service|node|stack|manifest|compose ${DOCKER_READS}
  docker container|image|volume|network|context list
  docker context show
  docker stack services
  docker buildx ls|du|version
  docker compose config ${COMPOSE_NAMES}
  docker-compose config ${COMPOSE_NAMES}
  docker-compose ps|ls|logs|top|port|images|version
  kubectl get|describe|logs|top|explain|version|api-resources|api-versions|events|wait
  kubectl cluster-info $
  kubectl config view|current-context|get-contexts|get-clusters|get-users
  kubectl rollout status|history
  kubectl auth can-i|whoami
  helm list|ls|status|history|show|search|version|env
  helm get metadata
  helm repo|dependency|plugin list
  argocd app|cluster|proj|repo list|get|history !--refresh|--hard-refresh
  flux get|logs|tree
  eksctl|velero get
  velero backup|restore|schedule get|describe|logs
  kind|kops get clusters|nodes
  crictl ps|pods|images|logs|stats
  minikube status|ip
  istioctl version|proxy-status
  terraform show|output|version
  terraform providers $
  terraform state|workspace list|show
  pulumi whoami|version
  pulumi stack ls|output|history
  aws * describe-*|list-*|batch-get-item|filter-log-events|lookup-events|head-object|head-bucket
  aws * get-* !get-object*|get-*media*|get-export|get-sdk|get-*output|get-*block|get-clip|get-configuration|get-latest-*|get-*shadow|get-*asset|get-*content|get-*schema|get-*version|get-*snapshot|get-read-set|get-reference|get-*frame|get-map-*|get-tile|get-*stream|get-*file|get-*results|get-profile
  aws dynamodb scan|query
  aws s3 ls
  aws logs tail
  aws configure list
  aws configure get region|output $
  gsutil ls|du|stat|cat
  bq ls|show|head
  rclone ls|lsd|lsl|lsf|size|about !--log-file|--password-command
  fly status|logs|releases|version
  fly apps|machine|machines|volumes|secrets|ips|certs|checks list
  heroku logs|ps|apps|releases|status|apps:info|pg:info $
  vercel ls|list|logs|inspect|whoami
  netlify|railway|nomad|vault status
  consul members
  nomad job|node|alloc status|logs
  redis-cli ping|info|dbsize|get|mget|keys|scan|ttl|type|exists|hget|hgetall|llen|lrange|smembers|scard|zrange|zcard|xlen|strlen|hlen|hkeys|hmget|sismember|zscore|zrevrange|xrange|xinfo|pttl ${REDIS_OPTIONS}
  kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --list|--describe !--delete|--create|--alter|--execute
  pg_restore -l|--list =-l|--list|-v|--verbose
  holdpoint approvals|tool-approvals|show|tasks|why
  redis-cli client|slowlog|memory|cluster list|get|len|usage|stats|info|nodes ${REDIS_OPTIONS}
  redis-cli --scan $ =--scan|--pattern|-h|-p|-n
  ffprobe =-v|-i|-loglevel|-hide_banner|-show_format|-show_streams|-show_entries|-select_streams|-of|-print_format
  mediainfo|identify =-format|-verbose|--Output`;

export const READERS = [FILES_AND_TEXT, SYSTEM, SOURCE_CONTROL, PACKAGES, OPERATIONS].join('\n');

const acts =
  anyOf(`create* delete* update* set* unset add* remove* deploy start stop restart reset* run-* ssh scp cp mv rm
  rsync import export enable disable apply submit execute call invoke publish patch resize attach* detach* login
  activate* install cancel* restore* rollback promote* upload* download* sync clone suspend resume undelete`);

const isSingularGroup =
  anyOf(`auth config logging storage project-info droplet cluster node-pool domain firewall image
  load-balancer region size snapshot ssh-key volume repository`);
const isGroup = (word: string) => /[^s]s$/.test(word) || isSingularGroup(word);

/** Tools whose verb follows any number of groups. `names` is how many operands may follow the verb. */
export const CLOUD_READERS = byName({
  gcloud: {
    reads: anyOf(
      'list describe get-iam-policy get-value get ls cat du read info version get-health get-server-config',
    ),
    acts,
    isGroup,
    names: 1,
  },
  az: {
    reads: anyOf(
      'list show version list-locations list-sizes list-skus list-ip-addresses get-instance-view get-versions get-upgrades',
    ),
    acts,
    // It takes every name as an option.
    isGroup: () => true,
    names: 0,
  },
  doctl: { reads: anyOf('list ls get'), acts, isGroup, names: 1 },
});
