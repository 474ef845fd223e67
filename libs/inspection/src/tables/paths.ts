// Files and folders, in lower case. `*` matches anything, slashes too.
import { anyOf, list, setOf } from '../text';

export const HOLDPOINT_FOLDERS = list('/.holdpoint/ /var/lib/holdpoint/ /etc/holdpoint/');

export const ABOVE_DATA_FOLDER = /^(?:~|\/|\/var(?:\/lib)?|\/(?:home|users)(?:\/[^/]{1,64})?)$/;

export const HOLDPOINT_ADDRESSES = [
  /(?:^|localhost|\d|\]|\/\/[\w.-]{1,200}):7420(?:\/(?!health|ready)|$)/,
  /\/v1\/gates\/[^/\s]{1,200}\/(?:decision|reassign)/,
  /^(?:https?:\/\/[\w.-]{0,100}holdpoint[\w.:-]{0,100}|\$\{?holdpoint_url\}?)\/v1\//,
];

/** Where a coding agent's hooks are declared, trusted or switched off. */
export const isHookSettings =
  anyOf(`*/.claude */.claude/settings.json */.claude/settings.local.json */managed-settings.json
  */.codex */.codex/hooks.json */.codex/config.toml */.codex/*.config.toml */etc/codex */etc/codex/*
  */.gemini */.gemini/settings.json */.gemini/trustedfolders.json */.gemini/.env */etc/gemini-cli */etc/gemini-cli/*
  */geminicli/settings.json */opencode.json */opencode.jsonc */etc/opencode */.opencode */.config/opencode
  */.opencode/plugin* */.config/opencode/plugin* */.config/opencode/config.json
  */.copilot */.copilot/hooks */.copilot/hooks/* */.copilot/settings.json */.copilot/config.json
  */.github/hooks */.github/hooks/*.json */.github/copilot/settings*.json */etc/github-copilot */etc/github-copilot/*`);

export const isCredentialName =
  anyOf(`.env .env.* .env-* .env_* *.env .envrc .dev.vars .netrc _netrc .npmrc .pypirc
  .pgpass .my.cnf .mylogin.cnf .git-credentials .vault-token .vault_pass* .vault-pass* .htpasswd .s3cfg .boto
  .dockercfg .terraformrc .databrickscfg .sentryclirc .secrets .authinfo id_rsa* id_dsa* id_ecdsa* id_ed25519*
  *_rsa *_ed25519 ssh_host_*_key *.pem *.key *.p12 *.pfx *.p8 *.ppk *.jks *.keystore *.keytab *.kdbx
  *.keychain *.keychain-db *.tfstate *.tfstate.backup secret*.tfvars *.secret credentials.json credentials.yml
  credentials.yaml credentials.toml credentials.csv credentials.db credentials.xml credentials.tfrc.json .credentials*
  *-credentials.json *_credentials.json secrets.json secrets.yml secrets.yaml secrets.toml client_secret*.json
  service-account*.json service_account*.json serviceaccount*.json *-service-account.json *-key.json *_key.json
  *adminsdk*.json sa.json *-sa.json key.json keyfile.json kubeconfig *.kubeconfig kubeconfig.y*ml wallet.dat wp-config.php key4.db logins.json
  credentials secrets.txt password.txt passwords.txt token.txt api_key.txt .token .zsh_history .bash_history terraform.tfvars
  $kubeconfig \${kubeconfig} $*_credentials $*credentials_file $*token_file $*key_file $*key_path $*password_file
  secret.json secret.yml secret.yaml secret.txt secrets.ini secrets.properties *.secrets *.secrets.json *.secrets.y*ml deploy_key
  deploy-key credentials.yml.enc token.json .mysql_history
  .psql_history .rediscli_history .erlang.cookie .smbcredentials .passwd-s3fs .msmtprc keystore.properties`);

export const isCredentialPath = anyOf(`*/etc/shadow* */etc/gshadow* */etc/master.passwd /proc/*/environ
  */.docker/config.json */.config/gh/hosts.yml */.config/hub */.config/glab-cli/config.yml */.cargo/credentials*
  */.gem/credentials */.m2/settings.xml */.gradle/gradle.properties */composer/auth.json */.composer/auth.json
  */rclone.conf */.codex/auth.json */huggingface/token */containers/auth.json */.fly/config.yml
  /etc/kubernetes/*.conf /etc/rancher/k3s/k3s.yaml /etc/mysql/debian.cnf /etc/wireguard/*.conf
  */default/login*data */default/cookies */.dbt/profiles.yml */.mc/config.json */secrets/*.txt */secrets/*password*
  */secrets/*token */secrets/*.json */secrets/*.yaml */secrets/*.yml */credentials/*.json */.config/doctl/config.yaml */sops/age/keys.txt
  */.config/gh */.config/gh/* */.bundle/config
  /var/lib/rancher/k3s/server/*token */jenkins*/secrets/*`);

export const CREDENTIAL_FOLDERS =
  list(`/.ssh/ /.aws/ /.gnupg/ /.kube/ /.azure/ /.config/gcloud/ /.config/op/ /.oci/
  /.password-store/ /run/secrets/ /etc/ssl/private/ /library/keychains/ /.local/share/keyrings/ /.secrets/ /.config/stripe/
  /.config/hcloud/ /.config/scw/ /.config/linode-cli/ /.config/configstore/ /.config/netlify/ /.config/argocd/
  /.config/github-copilot/ /.config/ngrok/ /.snowflake/ /.snowsql/ /.kaggle/ /.railway/ /.wrangler/config/ /.cloudflared/`);

/** Harmless, even in a credentials folder. */
export const isPublicName =
  anyOf(`*.pub known_hosts* authorized_keys *.crt *.cer *.csr *.md cert.pem *-cert.pem
  *_cert.pem cacert.pem ca.pem ca-*.pem *chain.pem public* *public.pem *public.key *pub.pem pubkey* pubring.*
  .environment* .env.d.ts process.env import.meta.env`);

export const isPublicPath = anyOf('*/.ssh/config */.aws/config */.kube/cache* /etc/ssl/certs/*');

export const SAMPLE_WORDS = setOf('example examples sample template tmpl tpl dist defaults schema');

/** A glob that would match one of these is judged as that path. */
export const WELL_KNOWN_PATHS =
  list(`/.env /.netrc /.npmrc /.pgpass /.git-credentials /.ssh/id_rsa /.aws/credentials
  /.kube/config /.config/gh/hosts.yml /.docker/config.json /etc/shadow /.holdpoint /var/lib/holdpoint /.claude/settings.json
  /.codex/hooks.json /.codex/config.toml /.gemini/settings.json /.config/opencode/plugins /.copilot/hooks`);

export const isDiskDevice = anyOf(`/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk*
  /dev/rdisk* /dev/md* /dev/dm-* /dev/mapper/* /dev/loop* /dev/nbd* /dev/mem /dev/vg*/* /proc/sysrq-trigger`);

export const isAccessControl =
  anyOf(`/etc/sudoers* /etc/passwd /etc/shadow /etc/group /etc/pam.d/* /etc/doas.conf
  /etc/ssh/sshd_config* */.ssh/authorized_keys*`);

export const isSystemPath =
  anyOf(`/ /etc /etc/* /usr /bin /bin/* /sbin /sbin/* /usr/bin /usr/bin/* /usr/lib /usr/lib/*
  /lib /lib/* /boot /boot/* /var /var/lib /var/lib/mysql* /var/lib/postgres* /var/lib/mongo* /var/lib/redis*
  /var/lib/docker* /var/lib/etcd* /var/backups* /home /root ~ /var/run/docker.sock`);

export const isDataFile = anyOf('*.db *.sqlite *.sqlite3 *.rdb *.dump *.sql *.sql.gz *.tfstate');

export const isTemporary = anyOf(
  '/tmp/* /var/tmp/* /private/tmp/* /var/folders/* /var/cache/* /var/lib/apt/lists*',
);

/** Folders that can be made again, wherever they are. */
export const isCache =
  anyOf(`node_modules bower_components __pycache__ .cache caches .*cache .*-cache .next .nuxt .docz .parcel-cache .sass-cache .metro .yarn-tmp .vitepress-tmp .elixir_ls .cxx lib-cov
  .turbo
  .svelte-kit .angular .vite .nx .expo .docusaurus .astro .output .tox .nox .venv venv .gradle .terraform .nyc_output
  *.egg-info .eggs deriveddata .dart_tool .ipynb_checkpoints .hypothesis .npm _cacache .pnpm-store .serverless
  .aws-sam cdk.out .stack-work .build zig-cache htmlcov .tmp`);

/** Folders that can be made again, when they are in the project. */
export const isBuild =
  anyOf(`dist dist-* build build-* _build builds cmake-build-* out out-* output target obj bin coverage
  .coverage* cache tmp tmp-* tmp_* *-tmp *_tmp .tmp* .temp* temp scratch vendor deps pods _site generated gen logs storybook-static test-results
  test-output playwright-report reports bazel-* zig-out`);

export const isDisposableFile =
  anyOf(`*.pyc *.pyo *.o *.obj *.a *.so *.class *.log *.log.* *.tmp *.temp *.bak *.orig *.rej
  *.swp *.swo *.*~ .ds_store thumbs.db *.tsbuildinfo *.map *.pid *.out *.aux *.prof *.gcda *.gcno *.tgz *.whl *.snap
  package-lock.json yarn.lock pnpm-lock.yaml *.lock`);

/** The few that are still plainly build output when named by an absolute path. */
export const isBuildAnywhere = anyOf('dist build _build target coverage');

/** Credentials, when they are in a dot folder. */
export const isLoginName =
  anyOf(`credentials* creds token tokens *token.json *tokens.json *_token *-token auth auth.json
  auth.toml auth.yml auth.yaml *creds.json secrets password* api_key* api-key* apikey*`);
