import type { DangerRule } from './rule';

export const CREDENTIAL_RULES: DangerRule[] = [
  {
    family: 'credentials',
    reason: 'Reads secrets from a cluster or secret store.',
    commands: `
      kubectl get secret|secrets|secret/*|secrets/*|secret,*|secrets,*|*,secret|*,secrets -o=*yaml*|-o=*json*|-o=*template*|-o=custom*|--output=*yaml*|--output=*json*|--output=*template*|--template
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
      az keyvault secret|key show|download|backup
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
      vercel env pull
      netlify env:get|env:list
      railway variables
      pulumi --show-secrets
      terraform state pull
      terraform output *password*|*secret*|*token*|*private_key*
      rails credentials:show|credentials:edit|secrets:show`,
  },
  {
    family: 'credentials',
    reason: 'Prints or creates an access token, key or password.',
    commands: `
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
      kubectl whoami -t|--show-token
      vault token create
      npm token create
      npm|pnpm|yarn config get *_auth*|*authtoken*|*password*
      git credential|credential-* fill|get
      docker-credential-desktop|docker-credential-osxkeychain|docker-credential-pass get
      security find-generic-password|find-internet-password|dump-keychain|export
      secret-tool lookup|search
      keyring get
      gpg|gpg2 --export-secret-keys|--export-secret-subkeys|--export-secret-key
      getent shadow|gshadow`,
  },
  {
    family: 'holdpoint',
    reason: 'Decides a gate, or administers Holdpoint itself.',
    commands: `
      holdpoint ^approvals|tool-approvals|show|tasks|why|whoami|help|run|policy|grants
      holdpoint policy ^get|check|test|history|schema
      holdpoint grants ^list
      systemctl stop|disable|mask|kill|restart holdpoint*
      pkill|killall *holdpoint*`,
  },
];
