// What often shows a secret, though not so surely that it is held as danger. None of it is read-only.
// Names and paths are in lower case. Every quantifier is bounded.
import { anyOf, list, setOf } from '../text';

export const SECRET_WORD =
  /secret|passw|passphrase|credential|(?<![a-z])(?:creds|pass|(?:auth|access)?tokens?)(?![a-z])|(?:api|access|private|auth|admin|master|signing|encryption|account|license)[ _.-]?key|conn(?:ection)?[_-]?str|_auth\b|extraheader|database_ur[il]/;

/** How keys and tokens themselves begin. Whoever searches for one is after its value. */
export const SECRET_VALUE =
  /AKIA|PRIVATE KEY|\b(?:gh[pos]_|github_pat_|glpat-|xox[bp[]|sk[-_](?:live|ant|proj))/;

export const mayBeSecretVariable = anyOf(
  '*_key *_keys *_pat *_pwd *_pw *_dsn *_uri *_auth *jwt* *db_url *redis_url *postgres*_url *mongo*_url *amqp_url *webhook*',
);

/** They print whatever setting or field is named, so a name such as `db_password` gives the call away. */
export const FIELD_PRINTERS = `
  aws|gcloud|az|doctl|kubectl|helm|terraform|pulumi|redis-cli|argocd|eksctl|jq|yq|xmllint
  docker ... inspect
  git config|var
  gh|glab api
  npm|pnpm|yarn config
  systemctl show`;

/** They name secrets and show none. */
export const SECRET_LISTS = `
  kubectl get secret|secrets =-n|--namespace|-A|--all-namespaces|--context|-l|--no-headers|-o=name|-o=wide
  kubectl auth can-i
  openssl x509|crl -noout
  aws secretsmanager list-secrets|describe-secret
  aws iam list-access-keys
  gcloud secrets list|describe
  gcloud secrets versions list
  az keyvault secret list
  gh|fly secret|secrets list`;

const CONFIG_MAPS = 'cm|cm/*|cm,*|*,cm|*,cm,*|*configmap*';
/** Others, such as `http` and `url`, often hold a token. */
const PLAIN_GIT_SECTIONS = 'alias*|^alias*|user*|^user*|core*|^core*|branch*|^branch*';

/** Without a format that picks such a field, `docker inspect` prints the environment too. */
const PLAIN_FORMATS = list(
  'state name id image network mounts created restart size repo arch labels hostconfig',
)
  .map((field) => `-f=*.${field}*|--format=*.${field}*`)
  .join('|');

export const MAY_SHOW_SECRETS = `
  kubectl get --raw=/api*|-f|--filename|-k|--kustomize
  helm status -o|--output|--debug
  terraform show|output -json|-raw|--json|--raw
  terraform output ^*_id|*_ids|*_arn|*_ip|*_ips|*_name|*_endpoint|region
  terraform state show *key*|*random_*
  aws ssm get-parameter*
  aws lambda get-function|get-function-configuration
  aws * describe-user-pool-client|describe-vpn-connections|describe-launch-template-versions|get-launch-template-data|get-connection*|describe-configuration-settings
  aws ec2 describe-instance-attribute
  aws --debug
  gcloud auth ^list
  gcloud --log-http
  az ... key|keys|*-key|*-keys|appsettings|env|config list|show
  doctl databases|db|apps
  kubectl describe ${CONFIG_MAPS}
  kubectl get ${CONFIG_MAPS} -o=*json*|-o=*yaml|-o=*template*|-o=*columns*|--output=*json*|--output=*yaml|--output=*template*|--output=*columns*|--template
  git config -l|--list !--name-only
  git config list !--name-only
  git config ^${PLAIN_GIT_SECTIONS} --get-regexp !--get|--name-only
  docker inspect !${PLAIN_FORMATS}
  docker container|image|service inspect !${PLAIN_FORMATS}
  docker ... inspect -f=*env*|--format=*env*|-f=*.}*|--format=*.}*|-f=*.config}*|--format=*.config}*
  aws --query=*environment*|--query=*userdata*
  gcloud ... keys|api-keys
  az appconfig kv
  systemctl show -p=*environment*|--property=*environment*
  ps -E`;

/** In jq and yq: the environment, and another file than those named. */
export const READS_BEYOND_INPUT =
  /(?<![\w."$-])(?:env|strenv|envsubst|load\w{0,8}|import|include)\b|\$ENV\b|\.Env\b/;

/** Words that make BSD-style `ps` print each process's environment. */
export const PS_WITH_ENVIRONMENT = /^[acefhjlmruvwx]{0,8}e[acefhjlmruvwx]{0,8}$/;

export const SEARCHERS = setOf('grep rg ag ack zgrep awk sed');

/** Code and prose about secrets are not secrets. */
export const SOURCE_FILE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|cs|c|cc|cpp|h|hpp|php|exs?|sh|sql|tf|proto|vue|svelte|html|s?css|mdx?|rst|svg|png|snap|feature)$/;

export const SETTINGS_FILE =
  /\.(?:ya?ml|json|toml|ini|conf|cfg|cnf|config|properties|xml)$|(?:^|\/)(?:config|\.\w{1,30})$/;

export const mayHoldSecrets =
  anyOf(`*.tfvars *.tfvars.json *.tfstate.* *.tfplan *.ovpn *.gpg *.age *.enc *.vault *vault.y*ml *.pem.* *.key.* *.env.*
  *_history */database.yml */.yarnrc* */pip.conf */nuget.config */local.settings.json */.mcp.json */auth.json */keys/*
  */secrets/* */credentials/* */kubeconfig* *_key *-key */cookies* */wp-config.php* */.ssh/config */.aws/config */private.* */jwt.* */.envs/*
  /dev/*mem /dev/sd* /dev/nvme* /dev/vd* /dev/xvd* /dev/disk*
  /proc/*/env* /proc/*/*mem /proc/kcore /etc/environment /etc/default/* /etc/sysconfig/* /etc/*.secrets
  /etc/networkmanager/system-connections* /etc/wpa_supplicant* /etc/kubernetes/* /etc/wireguard* /etc/sudoers*`);

/** As `ssh-keygen` names a private key. */
export const KEY_FILE = /^id_[\w-]{1,64}$/;

/** A tool's own settings in a home folder, where most keep their login. */
export const HOME_SETTINGS =
  /^\/(?:~[^/]{0,64}|root|(?:home|users)\/[^/]{1,64})\/\.(?:config\/[^/]{1,100}|[^/]{1,100})(?:\/[^/]{1,100})?$/;

export const isPlainSetting =
  anyOf(`*/.bashrc */.zshrc */.profile */.bash_profile */.zprofile */.gitconfig */.gitignore* */.vimrc */.tmux.conf */.inputrc
  */.tool-versions */.nvmrc */.editorconfig */.config/git/* */.config/nvim/* *.log`);
