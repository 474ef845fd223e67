// To add a provider, add a row. A pattern has no capturing group and spells the shortest token of its format:
// the mask then runs on to the end of the word, however long that is.

/** The kind, the pattern, and the characters beyond letters and digits over which the mask runs on. */
export type Format = readonly [kind: string, pattern: RegExp, runsOn?: string];

const URL_SAFE = '_-';
const BASE64 = '+/=';

/** Nothing else looks like these, so they are masked even in an identifier. */
// prettier-ignore
export const UNMISTAKABLE: readonly Format[] = [
  ['holdpoint-token', /hp_[A-Za-z0-9]{43}/],
  ['jwt', /(?:(?<![_-])eyJ[\w-]{8,8000}|eyJ[\w-]{8,120})\.(?:eyJ|e30|\.)[\w-]{0,8}/, '._-'],
  ['paseto-token', /v[1-4]\.(?:local|public)\.[\w-]{40}/, URL_SAFE],

  // Source hosting, CI and package registries
  ['github-token', /gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{40}/, '_'],
  ['gitlab-token', /gl(?:pat|ptt|dt|rt|rtr|cbt|ft|imt|oas|soat|agent|ffct|wt)-[\w-]{20}|GR1348941[\w-]{20}/, '._-'],
  ['atlassian-token', /AT[AC]TT3[\w=-]{40}|ATBB[A-Za-z0-9]{28}|BBDC-[\w+/]{30}/, '_=-'],
  ['circleci-token', /CCI(?:PAT|PRJ)_\w{40}/, '_'],
  ['buildkite-token', /bk(?:ua|a[a-z]{1,2})_[A-Za-z0-9]{36}/],
  ['sonar-token', /sq[apu]_[a-f0-9]{40}/],
  ['sourcegraph-token', /sgp_\w{40}/, '_'],
  ['npm-token', /npm_[A-Za-z0-9]{36}/],
  ['pypi-token', /pypi-Ag[\w-]{40}/, URL_SAFE],
  ['rubygems-token', /rubygems_[a-f0-9]{48}/],
  ['nuget-key', /oy2[a-z0-9]{43}/],
  ['clojars-token', /CLOJARS_[a-z0-9]{60}/],
  ['docker-token', /dckr_[po]at_[\w-]{24}/, URL_SAFE],
  ['jfrog-token', /AKCp[A-Za-z0-9]{60}|cmVmdGtu[A-Za-z0-9]{50}/],

  // Clouds and infrastructure
  ['aws-access-key', /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![a-z])/],
  ['aws-token', /(?:IQoJb3JpZ2lu|FwoGZXIvYXdz|FQoGZXIvYXdz|ABSKQmVkcm9ja)[\w+/]{40}/, BASE64],
  ['google-api-key', /AIza[\w-]{35}/, URL_SAFE],
  ['google-token', /ya29\.[\w.-]{20}|1\/\/0[\w-]{40}|GOCSPX-[\w-]{24}|AAAA[\w-]{7}:APA91b[\w-]{40}/, '._-'],
  ['azure-secret', /[\w~.]{3}\dQ~[\w~.-]{31}/, '_~.-'],
  ['alibaba-access-key', /LTAI[A-Za-z0-9]{16}/],
  ['tencent-access-key', /AKID[A-Za-z0-9]{32}/],
  ['yandex-token', /AQVN[\w-]{35}|y0_[\w-]{50}/, URL_SAFE],
  ['digitalocean-token', /do[por]_v1_[a-f0-9]{64}/],
  ['heroku-token', /HRKU-[\w-]{30}/, URL_SAFE],
  ['fly-token', /fo1_[\w-]{40}|fm[12][ar]?_[\w+/]{40}/, '+/=_-'],
  ['netlify-token', /nf[pcoub]_[A-Za-z0-9]{36}/],
  ['vercel-token', /vc[pikar]_[A-Za-z0-9]{24}|vercel_blob_rw_\w{30}/, '_'],
  ['cloudflare-token', /v1\.0-[a-f0-9]{24}-[a-f0-9]{100}|cf(?:ut|at|k)_[A-Za-z0-9]{40}|eyJhIjoi[A-Za-z0-9]{100}/],
  ['tailscale-key', /tskey-[a-z]{3,8}-[A-Za-z0-9]{6,24}-[A-Za-z0-9]{16}/],
  ['terraform-token', /[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{40}/, '_=-'],
  ['pulumi-token', /pul-[a-f0-9]{40}/],
  ['kubernetes-token', /K10[a-f0-9]{64}::\w{1,16}:\w{16}/],
  ['docker-token', /SWM(?:TKN|KEY)-1-[\w+/]{40}/, '+/-'],
  ['azure-key', /[A-Za-z0-9]{52}JQQJ99[A-Za-z0-9]{24}|[A-Za-z0-9+/]{33}(?:AzCa|\+ASb|\+AEh)[A-Za-z0-9+/]{6}=/, '='],
  ['openshift-token', /sha256~[\w-]{43}/, URL_SAFE],
  ['vault-token', /hv[sbr]\.[\w-]{24}/, URL_SAFE],
  ['doppler-token', /dp\.(?:pt|st|ct|sa|scim|audit)\.(?:[\w-]{1,35}\.)?[A-Za-z0-9]{40}/],
  ['onepassword-token', /ops_eyJ[\w+/]{40}|A3-[A-Z0-9]{6}-[A-Z0-9-]{28}/, '+/=_-'],
  ['age-key', /AGE-SECRET-KEY-1[A-Z0-9]{50}/],
  // "-----BEGIN … PRIVATE" in base64, as a kubeconfig has it.
  ['private-key', /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NIIFBS)/, BASE64],

  // Data and observability
  ['databricks-token', /dapi[a-f0-9]{32}(?:-\d)?/],
  ['planetscale-token', /pscale_(?:tkn|pw|oauth)_[\w-]{30}/, URL_SAFE],
  ['supabase-token', /sbp_[a-z0-9_]{40}|sb_secret_[\w-]{20}/, URL_SAFE],
  ['aiven-password', /AVNS_[\w-]{16}/, URL_SAFE],
  ['prefect-key', /pn[ub]_[A-Za-z0-9]{36}/],
  ['grafana-token', /glsa_\w{32}|glc_[\w+/]{32}|eyJrIjoi[A-Za-z0-9]{40}/, '+/=_'],
  ['sentry-token', /sntry[sua]_[\w+/]{40}/, '+/=_'],
  ['new-relic-key', /NR(?:AK|AA|II|IQ|RA)-[\w-]{25}/, URL_SAFE],
  ['dynatrace-token', /dt0[a-z]\d\d\.[A-Za-z0-9]{8,24}\.[A-Za-z0-9]{64}/],
  ['posthog-key', /ph[xs]_[A-Za-z0-9]{40}/],
  ['postman-key', /PMAK-[a-f0-9]{24}-[a-f0-9]{34}/],

  // Models
  ['anthropic-key', /sk-ant-[a-z]{2,8}\d\d-[\w-]{20}/, URL_SAFE],
  ['openai-key', /sk-(?:proj|svcacct|admin|None)-[\w-]{40}|sk-[A-Za-z0-9]{20}T3BlbkFJ/, URL_SAFE],
  ['openrouter-key', /sk-or-v1-[a-f0-9]{40}/],
  ['hugging-face-token', /(?:hf|api_org)_[A-Za-z0-9]{32}/],
  ['groq-key', /gsk_[A-Za-z0-9]{40}/],
  ['xai-key', /xai-[A-Za-z0-9]{40}/],
  ['perplexity-key', /pplx-[A-Za-z0-9]{40}/],
  ['replicate-token', /r8_[A-Za-z0-9]{36}/],
  ['nvidia-key', /nvapi-[\w-]{50}/, URL_SAFE],
  ['pinecone-key', /pcsk_\w{40}/, '_'],
  ['langsmith-key', /lsv2_(?:pt|sk)_\w{32}/, '_'],

  // Chat, mail and work tools
  ['slack-token', /(?:xoxe\.)?xox[abcdeoprs]-\d[\w-]{16}|xapp-\d-[\w-]{20}/, URL_SAFE],
  ['telegram-token', /\d{6,12}:AA[\w-]{30}/, URL_SAFE],
  ['discord-token', /[MNO][DTjz][\w-]{21,26}\.[\w-]{6}\.[\w-]{27}/, URL_SAFE],
  ['twilio-key', /SK[a-f0-9]{32}/],
  ['sendgrid-key', /SG\.[\w-]{20,24}\.[\w-]{40}/, URL_SAFE],
  ['mailchimp-key', /[a-f0-9]{32}-us\d{1,2}(?![\w-])/],
  ['mailersend-token', /mlsn\.[a-f0-9]{64}/],
  ['mailgun-key', /[a-f0-9]{32}-[a-f0-9]{8}-[a-f0-9]{8}(?![\w-])/],
  ['asana-token', /[12]\/\d{13,19}(?:\/\d{13,19})?:[a-f0-9]{32}/],
  ['zoho-token', /1000\.[a-f0-9]{32}\.[a-f0-9]{32}/],
  ['matrix-token', /syt_\w{4,60}_[A-Za-z]{20}_\w{6}/],
  ['readme-key', /rdme_[a-z0-9]{70}/],
  ['frameio-token', /fio-u-[\w=-]{64}/, URL_SAFE],
  ['brevo-key', /x(?:key|smtp)sib-[a-f0-9]{64}/, '-'],
  ['notion-token', /ntn_[A-Za-z0-9]{40}|secret_[A-Za-z0-9]{43}/],
  ['linear-key', /lin_(?:api|oauth)_[A-Za-z0-9]{40}/],
  ['airtable-token', /pat[A-Za-z0-9]{14}\.[a-f0-9]{64}/],
  ['figma-token', /fig[dur]_[\w-]{40}/, URL_SAFE],
  ['hubspot-token', /pat-(?:na|eu)\d-[a-f0-9-]{36}/],
  ['contentful-token', /CFPAT-[\w-]{40}/, URL_SAFE],
  ['typeform-token', /tfp_\w{40}/, '_'],
  ['dropbox-token', /sl\.(?:u\.)?[\w-]{100}/, URL_SAFE],
  ['mapbox-token', /[st]k\.eyJ[\w-]{20}/, '._-'],
  ['salesforce-token', /00D[A-Za-z0-9]{12,15}![\w.]{40}/, '._'],
  ['adobe-secret', /p8e-[\w-]{32}/, URL_SAFE],

  // Payments and commerce
  ['stripe-key', /[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16}/],
  ['webhook-secret', /whsec_[A-Za-z0-9+/]{24}/, BASE64],
  ['shopify-token', /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/],
  ['woocommerce-key', /c[ks]_[a-f0-9]{40}/],
  ['square-token', /sq0(?:atp|csp)-[\w-]{22}|EAAA[\w-]{60}(?![\w+/=-])(?<![+/].{64})/, URL_SAFE],
  ['braintree-token', /access_token\$(?:production|sandbox)\$[a-z0-9]{16}\$[a-f0-9]{32}/],
  ['plaid-token', /access-(?:sandbox|development|production)-[a-f0-9-]{36}/],
  ['flutterwave-key', /FLWSECK(?:_TEST)?-[a-f0-9]{12}/, '-'],
  ['easypost-key', /EZ[AT]K[A-Za-z0-9]{54}/],
  ['shippo-token', /shippo_(?:live|test)_[a-f0-9]{40}/],
  ['amazon-token', /amzn\.mws\.[a-f0-9-]{36}|amzn1\.oa2-cs\.v1\.[a-f0-9]{40}/],
];

/** A short or common prefix, so the rest must also look random. Never applied to an identifier. */
// prettier-ignore
export const PROBABLE: readonly Format[] = [
  ['api-key', /sk[-_][\w-]{20}/, URL_SAFE],
  ['api-key', /key-[a-z0-9]{32}|(?:api|sdk)-[a-f0-9]{8}-[a-f0-9-]{27}(?![\w.])|fc-[a-f0-9]{32}/],
  ['api-key', /(?:tvly|csk|ak|pa|xaat|xapt|waka)[-_](?:dev-|prod-)?[A-Za-z0-9][\w-]{29}/, URL_SAFE],
  ['api-key', /(?:rnd|napi|jina|fw|tgp_v1|apify_api|dd[ap]{2}|rpa|esecret|nvd|sgr|wandb_v1|signkey)_\w{24}/, URL_SAFE],
  ['api-key', /re_[A-Za-z0-9]{8}\w{25}|npg_[A-Za-z0-9]{12}|cio[A-Za-z0-9]{32}(?![\w/+])/],
  // The convention that most newer providers follow: a name, a word for the kind of key, and the secret.
  ['api-key', /(?!pk_|pub)[a-z]{2,12}_(?:sk|pat|secret|token|apikey|api|key|live)_(?:live_|test_)?[A-Za-z0-9]{24}/, URL_SAFE],
  ['api-key', /(?!pk_|cs_|pub)(?:[a-z]{2,12}_){0,2}(?:live|test|prod|sandbox)_(?:apikey_)?(?![a-z]{3,12}[_-][a-z]{3,12}[_-])[\w-]{30}/, URL_SAFE],
  ['vault-token', /(?<![.\w])s\.[A-Za-z0-9]{24}(?![\w(])/],
  ['okta-token', /(?<![/+_-])00(?![0-9a-f]{8})[\w-]{40}(?![\w/+=.-])/],
  ['meta-token', /EAA[A-Za-z0-9]{57}(?<![+/].{60})/],
  ['twitter-token', /AAAAAAAAAAAAAAAAAAAAA[B-Z][A-Za-z0-9%]{60}(?<![+/].{82})/, '%'],
  ['password-hash', /\$2[abxy]\$\d\d\$[\w./]{53}|\$(?:argon2i?d?\$v=\d\d\$m=\d{1,9},t=\d{1,3},p=\d{1,3}|[156y]|apr1)\$[\w./+$]{24}/, './+$'],
];
