// Commands that only read or print. A wrong entry here lets a call through unasked, so each one bars the options
// with which its program writes or runs something. What checks a project, such as `terraform validate`, counts with
// builds and tests: it may load the project's own plugins. So does what evaluates a project's file, such as a Gemfile.

const FILES_AND_TEXT = `
  ls|dir|cat|tac|head|tail|wc|nl|cut|tr|paste|join|comm|cmp|diff|fold|fmt|expand|unexpand|column|rev|od|hexdump
  stat|du|df|realpath|readlink|basename|dirname|pwd|cd|pushd|popd|dirs|echo|seq|expr|true|false|:|test|[|sleep|exit
  grep|zgrep|zcat|bzcat|xzcat|jq|strings|cksum|sum|b2sum|md5|md5sum|sha1sum|sha224sum|sha256sum|sha384sum
  sha512sum|shasum|numfmt|factor|cal|bc|pr|tsort|look|zipinfo|getfacl|lsattr|namei|eza|exa|lsd|tokei|break|continue
  readelf|otool|size|pdfinfo|colordiff|findmnt|mountpoint|yes|zdiff|zcmp|bzgrep|xzgrep
  zstdcat|lz4cat =-q|-f|-d|-c
  wait !-p
  locate !-d|--database
  read =-r|-s|-a|-p|-d|-n|-N|-t|-u !*[*
  nm|objdump !--plugin !@*
  base64|base32|shuf|iconv !-o|--output
  sdiff|diff3 !-o|--output|--diff-program
  tee /dev/null|/dev/stderr $
  sort !-o|--output|--compress-program
  tree !-o|-R
  file !-C|--compile
  less|more =-N|-n|-S|-R|-r|-F|-X|-i|-I|-M|-m|-s|-E|-e !+*
  bat|batcat !--pager|--generate-config-file !cache
  rg !--pre|--hostname-bin
  ag|ack !--pager|--output|--ackrc
  fd !--exec|--exec-batch|-x|-X
  yq !-i|--inplace|--in-place|-s|--split-exp|--split-exp-file|--from-file|--security-enable-*
  xmllint --xpath|--format =--xpath|--format|--html|--nonet
  cloc =--by-file|--exclude-dir|--exclude-ext|--exclude-lang|--include-lang|--include-ext|--json|--csv|--md|--quiet|--vcs=git
  unzip -l|-t|-p|-Z =-l|-t|-p|-Z|-v|-q|-1
  gzip|gunzip|bzip2|xz|unxz -l|-t|-c|--list|--test|--stdout =-l|-t|-c|-d|-v|-q|-k|-9|--list|--test|--stdout|--decompress
  openssl x509|crl -noout !-new|-out|-engine|-provider|-CA|-CAcreateserial|-writerand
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
  whoami|id|groups|who|w|users|last|uname|nproc|uptime|free|vmstat|iostat|mpstat|ps|pgrep|pidof|pstree|top|tty
  lscpu|lsblk|lsusb|lspci|lsmod|lsmem|lsb_release|sw_vers|vm_stat|getconf|getent|locale|which|whereis|type
  printenv *
  lsns|lslocks|lsipc|pmap|pwdx|getcap|getenforce|sestatus|logname|lastb|tracepath|system_profiler
  jobs !-x
  lsof !-D
  ulimit|locale|arch $
  ping !-f
  pidstat !-e
  ufw status
  iptables|ip6tables -L|-S =-L|-S|-n|-v|-t|--line-numbers
  tmux ls|list-sessions|list-windows $ =-a
  arp $ =-a|-n
  route $ =-n
  dig !-f
  nslookup ^-
  netstat|host|whois|traceroute|apropos|whatis|dpkg-query|pg_isready
  command -v|-V
  blkid !-g|-w|-c|--garbage-collect|--cache-file
  fdisk -l|--list =-l|--list|-u
  mount|alias|umask $ =-l
  ifconfig $ =-a
  ifconfig * $ =-a
  swapon --show|-s $ =--show|-s
  hostname $ !-F|-b|--file|--boot
  man =-a|-f|-k|-K|-s|-w|--where|--path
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
  service * status $ !*/*
  timedatectl|hostnamectl $
  timedatectl|hostnamectl|supervisorctl status
  launchctl list
  pm2 list|ls|status|logs
  crontab -l $ =-l
  nvidia-smi $ =-L|-q|--list-gpus|--query-gpu|--query-compute-apps|--format
  ip a|addr|address|r|route|l|link|neigh|rule $
  ip a|addr|address|r|route|l|link|neigh|rule show|list|get
  zfs|zpool list|status|get !-c`;

const GIT_ACTIVE = '!--output|--ext-diff|--textconv|--open-files-in-pager|--upload-pack|--exec|--filters';
// Where one option makes a command a read, the rest are listed too: another could undo it, or take it as a value.
const REF_LISTING =
  '=-l|--list|-i|--merged|--no-merged|--contains|--no-contains|--points-at|--sort|--format|--color|--no-color|--column|--no-column';
const BRANCH_LISTING = `${REF_LISTING}|-a|-r|-v|--all|--remotes|--verbose|--show-current|--abbrev|--no-abbrev`;
const TAG_LISTING = `${REF_LISTING}|-n*`;
const CONFIG_READING =
  '=--get|--get-all|--get-regexp|--list|-l|--global|--local|--system|--worktree|--show-origin|--show-scope|--name-only|--includes|--bool|--int|--null|-z';

const SOURCE_CONTROL = `
  git status|log|diff|show|blame|annotate|shortlog|whatchanged|describe|rev-parse|rev-list|merge-base|name-rev ${GIT_ACTIVE}
  git ls-files|ls-tree|cat-file|show-ref|show-branch|for-each-ref|count-objects|check-ignore|check-attr|cherry ${GIT_ACTIVE}
  git diff-tree|diff-index|diff-files|range-diff|verify-commit|verify-tag|var|version|check-ref-format|patch-id ${GIT_ACTIVE}
  git grep !-*O* ${GIT_ACTIVE}
  git ls-remote !-u !*::* ${GIT_ACTIVE}
  git branch $ ${BRANCH_LISTING}
  git branch -l|--list|--merged|--no-merged|--no-contains ${BRANCH_LISTING}
  git tag $ ${TAG_LISTING}
  git tag -l|--list|--merged|--no-merged ${TAG_LISTING}
  git remote|reflog|submodule $ ${GIT_ACTIVE}
  git remote show|get-url !*::*
  git reflog show|head|main|master|origin/* ${GIT_ACTIVE}
  git stash|notes list|show ${GIT_ACTIVE}|--message|--
  git worktree list
  git reflog -n ${GIT_ACTIVE} !expire|delete|drop|write
  git help !-w|--web|-i|--info
  git clean -n|--dry-run =-n|--dry-run|-d|-x|-X|--
  git apply --check|--stat|--numstat =--check|--stat|--numstat|--summary|-v|--verbose|-R|--reverse|--cached|-p0|-p1|-p2
  git bisect log
  git sparse-checkout list
  git submodule|lfs status|ls-files
  git submodule summary
  git config --get|--get-all|--get-regexp|--list|-l ${CONFIG_READING}
  git config get|list
  git config *.* $ ${CONFIG_READING}
  git symbolic-ref head|refs/remotes/* $ !-d|--delete
  git fsck !--lost-found
  hg|svn status|st|log|diff|info|blame|cat|ls !--config*|--config|--diff-cmd|--debugger|-o|--output
  gh pr|issue|run|release|repo|workflow|gist|label|cache|variable|secret|ruleset|project|org|extension list|ls|view|status|diff|checks|watch !-w|--web
  gh run list !--web
  glab mr|issue|release|repo|label list|view|diff !-w|--web
  glab ci list|status|trace
  gh search|status !-w|--web
  gh|glab auth status
  gh api ^*://* -X=get|--method=get =-X=get|--method=get|-f|--raw-field|--jq|-q|--paginate
  gh|glab api ^*://* !-X|--method|-f|-F|--field|--raw-field|--input`;

// Package managers take any setting as an option, and some settings name a program, a server or a file to write.
const NPM_OPTIONS =
  '=-g|--global|-a|--all|-l|--long|-p|--parseable|--json|--depth|--omit|--include|--prod|--production|--dev|-D|-P|-s|--silent|-w|--workspace|--workspaces|--prefix|-r|--recursive|-F|--filter|-C|--dir|--cwd|--pattern';
const PIP_OPTIONS =
  '=-o|--outdated|-u|--uptodate|-e|--editable|-l|--local|--user|--format|--not-required|--exclude|--exclude-editable|--all|--pre|-f|--files|-v|--verbose|--disable-pip-version-check';
const SYSTEM_PACKAGE_OPTIONS =
  '=--installed|--upgradable|--upgradeable|--all|-a|--all-versions|--names-only|-n|--full|--recurse|--available|--updates|--showduplicates|-q|-v';

const PACKAGES = `
  npm|pnpm ls|list|ll|view|info|show|outdated|why|search|root|prefix|whoami|ping ${NPM_OPTIONS}
  npm|pnpm|yarn config get * ${NPM_OPTIONS}
  npm|pnpm pkg get * ${NPM_OPTIONS}
  npm explain ${NPM_OPTIONS}
  npm config|dist-tag list|ls ${NPM_OPTIONS}
  npm run $ ${NPM_OPTIONS}
  yarn list|info|why|outdated ${NPM_OPTIONS}
  npm|pnpm|yarn|bun -v $ =-v
  pip list|show|freeze ${PIP_OPTIONS}
  pip index versions ${PIP_OPTIONS}
  pipx list
  uv pip list|show|freeze|tree !-p|--python|--cache-dir|--config-file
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
  go version
  go doc !-http
  go env !-w|-u
  go list !-toolexec|-mod|-export|-compiled
  go mod graph|why
  dotnet --info|--list-sdks|--list-runtimes $
  brew list|ls|info|search|outdated|deps|uses|leaves|config !--github|--graph !*.rb
  brew services list
  brew --prefix|--cellar|--repository $
  apt list|show|search|policy ${SYSTEM_PACKAGE_OPTIONS}
  apt-cache search|show|policy|depends|rdepends|madison ${SYSTEM_PACKAGE_OPTIONS}
  apt-mark showhold|showmanual ${SYSTEM_PACKAGE_OPTIONS}
  dpkg -l|-L|-s|-S|--list|--get-selections =-l|-L|-s|-S|--list|--get-selections
  rpm -q =-q|-a|-i|-l|-f|-p|-R|--last|--requires|--provides|--changelog !*%*
  pacman -Q =-Q|-i|-l|-o|-s|-e|-q|-u|-t|-d|-m|-n
  pacman -S -s|-i =-S|-s|-i|-q
  dnf|yum|apk|snap list|info|search ${SYSTEM_PACKAGE_OPTIONS}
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
  kubectl config view !--raw|--flatten
  kubectl config current-context|get-contexts|get-clusters|get-users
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
  skopeo list-tags =--retry-times
  crane ls|digest =--platform|--full-ref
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
  rclone ls|lsd|lsl|lsf|size|about =-R|--recursive|--max-depth|--json|--include|--exclude|--files-only|--dirs-only|--fast-list !:*|*,*
  hcloud server|volume|network|firewall|load-balancer|image|floating-ip|location list|describe =-o|--output|-l|--selector
  linode-cli linodes|volumes|domains|nodebalancers|firewalls list|view =--json|--text|--format|--pretty
  openstack server|volume|network|image|flavor list =-f|--format|-c|--column|--long|--all-projects
  fly status|logs|releases|version
  fly apps|machine|machines|volumes|secrets|ips|certs|checks list
  heroku logs|ps|apps|releases|status|apps:info|pg:info $
  vercel ls|list|logs|inspect|whoami
  netlify|railway|nomad|vault status
  consul members
  nomad job|node|alloc status|logs
  redis-cli ping|info|dbsize|get|mget|keys|scan|ttl|type|exists|hget|hgetall|llen|lrange|smembers|scard|zrange|zcard|xlen|strlen|hlen|hkeys|hmget|sismember|zscore|zrevrange|xrange|xinfo|pttl ${REDIS_OPTIONS}
  kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --list|--describe !--delete|--create|--alter|--execute
  rabbitmqctl status|cluster_status|list_queues|list_exchanges|list_bindings|list_connections|list_consumers|list_vhosts =-p|--vhost|-q|-s
  pg_restore -l|--list =-l|--list|-v|--verbose
  holdpoint approvals|tool-approvals|show|tasks|why
  redis-cli client|slowlog|memory|cluster list|get|len|usage|stats|info|nodes ${REDIS_OPTIONS}
  redis-cli --scan $ =--scan|--pattern|-h|-p|-n
  ffprobe =-v|-i|-loglevel|-hide_banner|-show_format|-show_streams|-show_entries|-select_streams|-of|-print_format
  mediainfo =--Output
  identify =-format|-verbose !*:*|*.msl|@*`;

export const READERS = [FILES_AND_TEXT, SYSTEM, SOURCE_CONTROL, PACKAGES, OPERATIONS].join('\n');
