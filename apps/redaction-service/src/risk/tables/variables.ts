import { anyOf, setOf } from '../text';

/** Passing one of these to a program does not change what runs or make it write. */
export const isHarmlessVariable =
  anyOf(`LC_* LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CI IFS
  NODE_ENV RAILS_ENV AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED`);

/** These are usually exported already, so that even a plain assignment reaches later programs. */
export const isSteeringVariable =
  anyOf(`*PATH path HOME SHELL ENV BASH* PS0 PS1 PS2 PS4 PROMPT_COMMAND *PAGER *EDITOR VISUAL
  BROWSER LD_* DYLD_* GIT_* LESS* NODE_* NPM_* npm_* PYTHON* PERL* RUBY* GO*FLAGS *_OPTIONS *_OPTS *CONFIG* XDG_* SSH_*
  DOCKER_* HIST* TMPDIR SHELLOPTS *_PROXY *_proxy`);

export const runsItsValue =
  anyOf(`*PAGER *EDITOR VISUAL BROWSER PROMPT_COMMAND GIT_SSH_COMMAND GIT_EXTERNAL_DIFF
  *_ASKPASS`);

export const isSecretVariable =
  anyOf(`TOKEN *_TOKEN SECRET SECRET_KEY* *_SECRET *_SECRET_* *PASSWORD *PASSWD *_PASS
  API_KEY *_API_KEY *APIKEY *_ACCESS_KEY *PRIVATE_KEY *_CREDENTIALS AWS_SECRET* DATABASE_URL *_SECRET_KEY *_PAT *_PASSPHRASE
  *_SIGNING_KEY *ENCRYPTION_KEY *_MASTER_KEY STRIPE_*KEY OPENAI_KEY`);

/** Their value cannot be an option. */
export const PATH_VARIABLES = setOf('HOME PWD OLDPWD USER TMPDIR $ ? #');

/** Commands that print a name, a path or a number, and never an option. */
export const NAME_PRINTERS =
  /^(?:pwd|whoami|hostname|nproc|id -u|date \+%|git (?:merge-base|describe|branch --show-current|rev-parse (?:--(?:show-toplevel|abbrev-ref|short) ?)?(?:HEAD)?$))/;
