// How projects are checked and get their dependencies, and how software gets onto the machine.
import { anyOf, byName, list, setOf } from '../../text';

/** A project's own build, tests, linters and formatters. */
export const CHECKS = `
  jest|vitest|mocha|ava|tap|jasmine|karma|tsc|tsgo|vue-tsc|svelte-check|eslint|oxlint|oxfmt|prettier|stylelint|dprint|knip|tsup|webpack|rollup|esbuild|swc|madge|publint
  markdownlint|markdownlint-cli2|commitlint|cspell|codespell|typos|vale|shellcheck|shfmt|hadolint|actionlint|yamllint|taplo|lint-staged|bats|sqlfluff|editorconfig-checker
  biome check|lint|format|ci
  playwright test
  cypress run
  vite|next|nuxt|nuxi|astro|nest|ng|vue-cli-service|react-scripts|parcel|remix|docusaurus|mkdocs|mdbook|jekyll|wasm-pack|maturin build|lint|check|test|typecheck|develop
  prisma generate|validate|format
  node --test|--check
  bun test|build
  deno test|check|lint|fmt|bench
  pytest|py.test|unittest|doctest|tox|nox|mypy|dmypy|pyright|basedpyright|pyrefly|ty|pytype|ruff|black|isort|flake8|pylint|pyflakes|pycodestyle|pydocstyle|bandit|vulture
  yapf|autopep8|autoflake|py_compile|compileall|sphinx-build|behave|deptry|lint-imports|nbqa|djlint
  coverage report|html|xml|json|combine|erase
  pre-commit|prek|lefthook run
  manage.py test|check|makemigrations|showmigrations
  setup.py build|build_ext|test|check|sdist|bdist_wheel
  uv|poetry|hatch|pdm|rye|flit build|check|test|fmt|format|lint
  twine|pip check
  uv tree|export
  cross build|test|check|clippy
  uv pip check
  just --list|-l|--summary $
  sqlc generate|vet|compile|diff
  trivy config|fs
  semgrep scan
  pip-audit|pyupgrade|docformatter|interrogate|radon|mutmut|mockgen|mockery|gosec|errcheck|kube-score
  cargo build|b|check|c|test|t|clippy|fmt|doc|bench|nextest|fix|clean|tree|metadata|expand|llvm-cov|tarpaulin|insta|deny|audit|machete|udeps|miri|hack|semver-checks|mutants|shear|sort|outdated|package|bloat
  rustfmt|rustc|gofmt|gofumpt|goimports|golangci-lint|staticcheck|govulncheck|gotestsum|ginkgo|revive
  go build|test|vet|fmt|generate|fix
  go tool cover|golangci-lint|staticcheck
  buf lint|build|format|generate|breaking
  javac|kotlinc|ktlint|detekt|scalafmt|gcc|g++|cc|c++|clang|clang++|clang-format|clang-tidy|cppcheck|ctest|protoc
  cmake !-E|-P|--install
  meson setup|compile|test
  bazel|bazelisk|buck2|pants build|test|lint|fmt|check|query
  dotnet build|test|format|clean
  swift|zig|stack|cabal|dune|dart|flutter|gleam|forge build|test|fmt|format|analyze|check
  swiftlint|swiftformat|rspec|rubocop|standardrb|brakeman|phpunit|pest|phpstan|psalm|pint|phpcs|phpcbf|php-cs-fixer
  xcodebuild ... build|test
  artisan test
  terraform fmt|validate
  tflint|tfsec|checkov|ansible-lint|kubeconform|kubeval|kube-linter|cfn-lint|terraform-docs
  helm lint|template|unittest !--post-renderer
  kustomize build !--enable-exec
  kubectl kustomize !--enable-exec
  promtool|amtool check|test|check-config
  ansible-playbook --syntax-check
  packer validate|fmt
  docker build
  docker buildx|compose|image build
  docker-compose build
  docker compose config -q|--quiet
  docker-compose config -q|--quiet
  npm|pnpm|yarn|bun audit|pack !fix|--fix`;

/** They install what the project declares. With a further operand, they add a package to it. */
export const INSTALLS = `
  npm|pnpm|yarn|bun install|i|ci|add|remove|rm|uninstall|update|up|upgrade|dedupe|prune|rebuild
  yarn $
  pip install|uninstall
  uv sync|lock|add|remove
  uv venv $
  terraform providers lock
  uv pip install|uninstall|sync|compile
  poetry|pdm|pipenv|rye|pixi install|sync|lock|add|remove|update|uninstall
  cargo fetch|add|remove|update|generate-lockfile|vendor
  go get
  go mod|work tidy|download|vendor|verify|sync
  bundle|composer|pod install|update|add|require|remove
  dotnet restore|add
  mix deps.get
  dart|flutter pub get|add|upgrade
  terraform init|get !-migrate-state|-force-copy|-from-module
  helm dependency|dep build|update|up
  ansible-galaxy install -r
  ansible-galaxy collection|role install -r
  mise|asdf install`;

export const MACHINE_INSTALLS = `
  brew|apt|apt-get|dnf|yum|apk|snap|port|choco|winget|pipx|gem|conda|mamba|micromamba install|reinstall|add|upgrade|update|uninstall|remove
  cargo|go install
  uv tool|python install|upgrade|uninstall
  rustup component|target|toolchain add|install
  playwright install
  yarn global add`;

export const MACHINE_OPTIONS = [
  '-g',
  '--global',
  '--location',
  '--user',
  '--system',
  '--break-system-packages',
  '--root',
];
/** With one of these, the packages come from somewhere other than the usual registry. */
export const SOURCE_OPTIONS = [
  '--registry',
  '--index-url',
  '--extra-index-url',
  '--index',
  '--default-index',
  '--find-links',
  '--git',
];

/** Operands name the project's scripts: the first one, or all of them. */
export const TASK_RUNNERS: [string, 'first' | 'all'][] = [
  [
    `yarn workspace * run
    npm|pnpm|yarn|bun|composer|mise|pdm|hatch|pipenv|pixi|lerna|nx|moon run|run-script
    yarn workspace *
    deno task
    cargo xtask|make
    npm|pnpm|yarn|bun|composer|nx|just|mix|poe|mise`,
    'first',
  ],
  [
    'turbo run\nmake|task|rails|mage|invoke|inv|gulp|grunt|turbo|gradle|mvn|sbt|ant|lein|ninja|run-s|run-p',
    'all',
  ],
];

/** With no operand, they build. */
export const BUILDS_BY_DEFAULT = setOf('make ninja');

/** A script is a check if its name has one of these words, and none of the next. */
export const CHECK_WORDS =
  setOf(`test tests t spec specs e2e unit integration coverage cov bench build compile assemble
  lint linter check checks typecheck types tsc fmt format formatting prettier eslint biome clippy vet mypy ruff pytest jest vitest
  verify validate package clean all ci precommit spotless checkstyle detekt ktlint rubocop credo dialyzer`);
/** These say so only as a whole name. */
export const CHECK_NAME =
  /^(?:fix|help|docs?|tasks|dependencies|dependency:(?:tree|list|analyze)|spotless:?apply)$/i;
export const ACTING_WORDS =
  setOf(`merge ship rollout deploy publish release push upload prod production live staging remote migrate seed
  reset drop destroy delete remove purge prune install uninstall send sync apply start stop restart up down serve db data`);

/** Among a check's arguments, these make it publish or install what it builds. */
export const SHIPPING_WORDS = byName({
  'tox nox': /deploy|publish|release|upload/i,
  cargo: /^hack .{0,400}?\b(?:publish|install|yank)\b/,
  cmake: /(?:--target|-t)[ =].{0,200}?\b(?:install|deploy|publish|upload)/,
  dotnet: /[-/]t(?:arget)?:\S{0,200}?(?:publish|deploy|push)|DeployOnBuild/i,
  mvn: /-P ?\S{0,200}?(?:release|deploy|publish)/,
  gradle: /--scan\b/,
  docker: /type=registry|push=true|--cache-to/,
});

/** Where a build or an install puts what it makes. */
export const OUTPUT_OPTIONS = list('-o --output --outfile --outdir --outDir --out-dir --target');

/** Options that choose the program to run. */
export const RUNS_ANYTHING = `
  bun -e|--eval|-p|--print
  deno eval|repl
  npm|pnpm|yarn --script-shell|--node-options|--userconfig|--shell-mode|--config.script-shell|--call
  npx|npm -c
  make --eval|-E
  go -exec|-toolexec|-vettool|--exec|--toolexec
  cargo --config|-Z
  gradle -I|--init-script
  tox exec|e
  rg --pre|--hostname-bin
  sort --compress-program
  tar -I|-F|--checkpoint-action|--rsh-command|--info-script|-P|--absolute-names
  zip -TT|--unzip-command
  rsync|scp -S|--rsync-path
  rails runner|console|r|c|dbconsole
  manage.py|flask|artisan shell|shell_plus|dbshell|tinker
  awk|irb|ipython|expect|tclsh|jshell|vi|vim|nvim|ex|ed|emacs|gdb|lldb|less|man|script|socat|ncat|telnet|crontab|screen|entr|r|timeit
  env|xargs|eval|exec|sudo|command|trap|alias|declare|typeset|shopt|hash|enable|npx|watch|time|cmd|wsl|concurrently|find|sed
  tmux ^ls|list-*|capture-pane|has-session|kill-session|kill-window`;

/** The options with which a tool works in another folder. */
export const FOLDER_OPTIONS = byName({
  'git make ninja go pnpm poetry': ['-C', '--directory', '--dir'],
  'npm yarn bun uv': ['--prefix', '--cwd', '--directory', '--project'],
  terraform: ['-chdir'],
  fd: ['--base-directory'],
});

/** Their first words are all that a grant names. The default is one, if it looks like a subcommand. */
export const TWO_WORD_COMMANDS = `
  docker compose|container|image|volume|network|system|buildx|context
  npm|pnpm|yarn|bun|composer config|cache|pm|store
  uv pip|tool|cache|python
  go mod|tool|run
  helm repo|plugin
  brew services
  systemctl|service|launchctl|supervisorctl|pm2 *
  pkill|killall *`;

/** These may be set to a path in the project or in scratch. */
export const isFolderVariable =
  anyOf(`PYTHONPATH MYPYPATH NODE_PATH CLASSPATH TMPDIR CARGO_TARGET_DIR GOCACHE GOMODCACHE
  GOPATH *_CACHE_DIR npm_config_cache NPM_CONFIG_CACHE XDG_CACHE_HOME PYTHONPYCACHEPREFIX VIRTUAL_ENV CARGO_HOME`);

/** Values with which a variable that could steer a program does not. */
export const HARMLESS_VALUES: [(name: string) => boolean, RegExp][] = [
  [anyOf('*PAGER *EDITOR'), /^(?:cat|true|:|)$/],
  [
    anyOf('NODE_OPTIONS'),
    /^(?: ?--(?:max[-_]old[-_]space[-_]size=\d{1,6}|experimental-vm-modules|no-warnings|enable-source-maps)){0,4}$/,
  ],
  [anyOf('*_OPTS JAVA_TOOL_OPTIONS'), /^(?: ?-X(?:m[sx]|ss)\d{1,6}[kmg]){1,3}$/i],
  [anyOf('RUSTC_WRAPPER'), /^(?:sccache)?$/],
  [anyOf('PYTHONWARNINGS'), /^(?:error|ignore|default|always)(?:::\w{1,40})?$/],
  [anyOf('GIT_AUTHOR_* GIT_COMMITTER_* TF_VAR_*'), /^/],
  [anyOf('GOFLAGS'), /^(?: ?-(?:mod|count|tags|buildvcs)=[\w,]{1,80}){1,4}$/],
  [
    anyOf(`PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING PYTHONFAULTHANDLER NODE_NO_WARNINGS GIT_TERMINAL_PROMPT
      GIT_OPTIONAL_LOCKS CARGO_INCREMENTAL CARGO_TERM_* CARGO_BUILD_JOBS CARGO_PROFILE_*_DEBUG CARGO_PROFILE_*_LTO PYTHONDEVMODE PYTHONASYNCIODEBUG
      PIP_DISABLE_PIP_VERSION_CHECK PIP_NO_CACHE_DIR PIP_NO_INPUT HELM_DEBUG GH_PROMPT_DISABLED CARGO_NET_OFFLINE DOCKER_BUILDKIT TF_LOG TF_IN_AUTOMATION TF_INPUT`),
    /^[\w-]{0,20}$/,
  ],
];

/** Subcommands that a grant for the bare program leaves out. */
export const TELLING_WORDS =
  setOf(`delete del remove rm drop destroy purge prune reset wipe clean kill stop restart apply push merge release
  publish deploy upload send pay refund transfer grant revoke install uninstall exec run eval shell login token secret secrets`);
