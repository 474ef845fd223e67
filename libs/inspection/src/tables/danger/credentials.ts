import { rules } from './rule';

export const CREDENTIAL_RULES = [
  ...rules('credentials', {
    'Reads secrets from a cluster or secret store.': `
      kubectl get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets|*,secret,*|*,secrets,*|secrets.* -o=*yaml*|-o=*json*|-o=*template*|-o=custom*|--output=*yaml*|--output=*json*|--output=*template*|--output=custom*|--template
      kubectl config view --raw|--flatten
      kubectl get --raw=*secrets*
      kubectl view-secret|extract
      vault read|unwrap|print
      vault kv get
      aws secretsmanager get-secret-value|batch-get-secret-value
      aws ssm get-parameter* --with-decryption
      aws kms decrypt
      gcloud secrets versions access
      gcloud kms decrypt
      az keyvault secret|key|certificate download|backup
      az keyvault secret|key show
      op read|inject
      op item|document get
      bw get|export|list
      lpass show|export
      pass|gopass show|grep|otp|*/*
      doppler|infisical secrets|export !set|delete
      chamber read|export|env
      sops -d|--decrypt
      sops decrypt
      ansible-vault view|decrypt
      heroku config|config:get|pg:credentials:url|redis:credentials
      dokku config|config:show|config:get|config:export
      vercel env pull
      netlify env:get|env:list
      railway variables
      pulumi --show-secrets
      pulumi config get *password*|*secret*|*token*|*key
      consul kv get *secret*|*password*|*token*
      etcdctl get *secret*|*password*|*token*
      jq|yq .private_key|*.client_secret|*.secretaccesskey|.secretstring
      terraform state pull
      terraform output *password*|*secret*|*token*|*private_key*|*api_key*|*access_key*|*kubeconfig*|*kube_config*|*connection_string*|*credential*
      rails credentials:show|credentials:edit|secrets:show
      az webapp|functionapp config appsettings|connection-string list
      az containerapp|staticwebapp secret|secrets show
      az containerapp secret list --show-values
      az staticwebapp secrets list
      glab variable get|export
      kubeseal --recovery-unseal
      git-crypt export-key
      docker secret inspect --showsecret
      rclone config show|dump
      age -d|--decrypt
      gpg|gpg2 -d|--decrypt
      aws-vault export
      redis-cli config get requirepass|masterauth`,
    'Changes a secret that builds and deployments use.': `
      gh secret set`,
    'Prints or creates an access token, key or password.': `
      gh|glab|fly auth token
      gh|glab auth status -t|--show-token
      heroku auth:token|authorizations:create
      gcloud ... print-access-token|print-identity-token
      gcloud iam service-accounts keys create
      aws configure export-credentials
      aws configure get *secret*|*token*|*access_key*
      aws sts get-session-token|get-federation-token|assume-role*
      aws * get-login*|get-*token|get-password-data|get-*credentials*|get-*access-details|get-secret*
      aws apigateway get-api-key* --include-value|--include-values
      az account get-access-token
      az ... keys|credential|credentials list|show|reset|renew
      az ... show-connection-string|list-keys|create-for-rbac|list-publishing-*
      kubectl create token
      kubeadm token create|list
      kind get kubeconfig
      k3d kubeconfig get
      kops get secret|secrets
      doctl ... kubeconfig show
      doctl databases connection
      doctl registry docker-config
      doctl auth token
      docker swarm join-token|unlock-key
      argocd account generate-token
      argocd admin initial-password
      aws * generate-db-auth-token|create-token|generate-data-key
      gcloud ... config-helper|get-key-string|get-auth-string|print-refresh-token|reset-windows-password
      az ... connection-string|admin-key|query-key|key list|show !keyvault
      az aks get-credentials --admin|-a|-f=-|--file=-
      vault token lookup
      git config ... *token|*password|*.extraheader|*secret $
      wg showconf
      nmcli --show-secrets
      kubectl whoami -t|--show-token
      vault token create
      vault login -token-only
      npm token create
      npm|pnpm|yarn config get *_auth*|*authtoken*|*password*
      git credential|credential-* fill|get
      docker-credential-desktop|docker-credential-osxkeychain|docker-credential-pass get
      security find-generic-password|find-internet-password|dump-keychain|export
      secret-tool lookup|search
      keyring get
      gpg|gpg2 --export-secret-keys|--export-secret-subkeys|--export-secret-key
      getent shadow|gshadow`,
  }),
  ...rules('holdpoint', {
    'Decides a gate, or administers Holdpoint itself.': `
      holdpoint ^approvals|tool-approvals|show|tasks|why|whoami|help|run|policy|grants
      holdpoint policy ^get|check|test|history|schema
      holdpoint grants ^list
      systemctl stop|disable|mask|kill|restart holdpoint*
      pkill|killall *holdpoint*`,
  }),
];
