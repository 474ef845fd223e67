import { anyOf, setOf } from '../text';

/** Passing one of these to a program does not change what runs or make it write. */
export const isHarmlessVariable =
  anyOf(`LC_* LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CI IFS
  NODE_ENV RAILS_ENV AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED`);

/**
 * These are usually exported already, so that even a plain assignment reaches later programs. Bash evaluates what is
 * assigned to those in the last line as arithmetic.
 */
export const isSteeringVariable =
  anyOf(`*PATH path HOME SHELL ENV BASH* PS0 PS1 PS2 PS4 PROMPT_COMMAND *PAGER *EDITOR VISUAL
  BROWSER LD_* DYLD_* GIT_* LESS* NODE_* NPM_* npm_* PYTHON* PERL* RUBY* GO*FLAGS *_OPTIONS *_OPTS *CONFIG* XDG_* SSH_*
  DOCKER_* HIST* TMPDIR SHELLOPTS *_PROXY *_proxy PWD OLDPWD USER *NULLCMD *ASKPASS MANOPT MANROFFOPT
  AWS_* CLOUDSDK_* GH_* HELM_* TF_* PIP_* CARGO_* RUSTC* POSIXLY_CORRECT
  RANDOM SRANDOM SECONDS OPTIND LINENO MAILCHECK`);

/** The shell sets these by itself, so an assignment does not tell what they hold later. */
export const isSetByShell = (name: string): boolean => /^(?:_|REPLY|BASH_\w{1,20}|[1-9]\d?|[@*])$/.test(name);

export const NUMBER_VARIABLES = setOf('RANDOM SECONDS EPOCHSECONDS UID EUID PPID LINENO');

export const runsItsValue =
  anyOf(`*PAGER *EDITOR VISUAL BROWSER PROMPT_COMMAND GIT_SSH_COMMAND GIT_EXTERNAL_DIFF
  *_ASKPASS`);

export const isSecretVariable =
  anyOf(`TOKEN *_TOKEN SECRET SECRET_KEY* *_SECRET *_SECRET_* *PASSWORD *PASSWD *_PASS
  API_KEY *_API_KEY *APIKEY *_ACCESS_KEY *PRIVATE_KEY *_CREDENTIALS AWS_SECRET* DATABASE_URL *_SECRET_KEY *_PAT *_PASSPHRASE
  *_SIGNING_KEY *ENCRYPTION_KEY *_MASTER_KEY STRIPE_*KEY OPENAI_KEY`);

/** Their value cannot be an option. */
export const PATH_VARIABLES = setOf('HOME PWD OLDPWD USER TMPDIR $ ? #');

/** Commands that print names or paths, and never an option. */
export const NAME_PRINTERS = [
  /^(?:pwd|whoami|hostname)$/,
  /^date \+%[YymdFHMS][\w:./-]{0,9}(?:%[YymdFHMST][\w:./-]{0,9}){0,9}$/,
  /^git merge-base(?: --fork-point)?(?: [\w@][\w./~^@-]{0,200}){1,2}$/,
  /^git (?:describe(?: --(?:tags|always|abbrev=\d)){0,3}|branch --show-current)$/,
  /^git rev-parse(?: --(?:show-toplevel|abbrev-ref|short))?(?: HEAD)?$/,
  /^docker (?:compose )?ps -a?qf?(?: (?:-f |--filter[ =])?\w[\w=.-]{0,200}){0,3}$/,
  /^kubectl get(?: (?:-[nl] )?\w[\w=,./-]{0,200}){1,4} -o name$/,
  /^kubectl(?: -n \w[\w-]{0,62})? get pods?(?: -[nl] \w[\w=,./-]{0,200}){0,3} -o jsonpath=(['"])\{\.items\[0\]\.metadata\.name\}\1$/,
  /^gh (?:run|pr) list(?: (?:-L ?\d{1,3}|--(?:limit|branch|workflow|head)[ =]\w[\w./-]{0,200})){0,4} --json (databaseId|number) (?:-q|--jq) '\.\[0\]\.\1'$/,
  /^date(?: -u)?(?: -d '[\w +-]{1,40}'| -v-\d{1,4}[dHM])?(?: -u)? \+%[YF][\w:%-]{0,30}$/,
];

/** As the last stage of a pipeline, these print only numbers. */
export const NUMBER_PRINTERS = [
  /^(?:nproc|id -[ug]|date(?: -u)?(?: -d '\d{1,3} (?:minute|hour|day)s? ago'| -v-\d{1,3}[dHM])? \+%s|seq(?: \d{1,20}){1,3})$/,
  /^wc -[lcwm](?: ?< ?(?:[\w./$-]{1,200}|"\$\w{1,64}"))?$/,
  /^grep -c (?:\w{1,200}|'[^'-][^']{0,200}')(?: \w[\w./-]{0,200})?$/,
];
