// Commands that run another command.

export interface Wrapper {
  commands: string;
  /**
   * `none`: it only reads if the inner command does. `unsure`: what follows may not be a command, so it is only
   * searched for danger. Otherwise the wrapper is never read-only.
   */
  effect?: 'none' | 'unsure';
  /**
   * Where the inner command's effects fall. `same`: as if it stood alone. `tool`: likewise, but a package supplies
   * it. `prepared`: likewise, but with settings or code that the wrapper loads, so that even `ls` may run anything.
   * `signed-in`: likewise, with an account's secrets. With none of these, and no `effect`, what the wrapper does is
   * unknown.
   */
  runs?: 'same' | 'tool' | 'prepared' | 'root' | 'remote' | 'container' | 'signed-in';
  /** Its options with and without a value. Any other hides where the command starts, so its effect is unknown. */
  valued?: string;
  switches?: string;
  /** With `none`, this says instead which options it may be given, since some that take a value write or move. */
  harmless?: RegExp;
  /** With one of these as its first word, it only looks the command up. */
  lookup?: string;
  /** Operands before the command, such as a host. */
  skip?: number;
  /** The command starts after `--`, if that is there. */
  afterDashes?: boolean;
  /** It takes NAME=value before the command. */
  assigns?: boolean;
  /** It joins the words and gives them to a shell. */
  joins?: boolean;
  /** Each operand is a script of its own. */
  scripts?: boolean;
  /** With no command, it runs its input in a shell. */
  opensShell?: boolean;
  appendsInput?: boolean;
}

export const WRAPPERS: Wrapper[] = [
  {
    commands: 'env',
    effect: 'none',
    valued: '-u --unset -C --chdir',
    harmless: /^(?:-[iu]?|--unset|--ignore-environment)$/,
    assigns: true,
  },
  { commands: 'command|builtin|busybox', effect: 'none', lookup: '-v -V', harmless: /^-p$/ },
  {
    commands: 'time',
    effect: 'none',
    valued: '-f --format -o --output',
    harmless: /^(?:-[pvlf]|--(?:format|verbose))$/,
  },
  {
    commands: 'timeout|gtimeout',
    effect: 'none',
    valued: '-s --signal -k --kill-after',
    harmless: /^(?:-[sk]\w{0,9}|-v|--(?:signal|kill-after|foreground|preserve-status))$/,
    skip: 1,
  },
  {
    commands: 'nice|stdbuf',
    effect: 'none',
    valued: '-n --adjustment -i -o -e',
    harmless: /^(?:-[nioe]?[\dL]{0,9}|--adjustment)$/,
  },
  {
    commands: 'watch',
    effect: 'none',
    valued: '-n --interval',
    harmless: /^(?:-[dtcg]|-n[\d.]{0,9}|--(?:interval|differences|color))$/,
    joins: true,
  },
  {
    commands: 'xargs',
    effect: 'none',
    valued: '-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file',
    harmless:
      /^(?:-[0rt]{1,3}|-[0rt]{0,3}[nPLs]\d{0,9}|-[0rt]{0,3}I(?:\{\})?|-I\W{1,2}|-[JEa]|-d.{0,2}|--(?:null|no-run-if-empty|max-args|max-procs|delimiter|arg-file))$/,
    appendsInput: true,
  },
  { commands: 'parallel', valued: '-j --jobs -n -N -I -S -a --colsep', appendsInput: true, joins: true },
  { commands: 'eval', joins: true },
  { commands: 'trap|concurrently', effect: 'unsure', scripts: true },
  { commands: 'entr', effect: 'unsure' },
  { commands: 'java -jar', effect: 'unsure' },
  {
    commands: 'sudo|doas|pkexec|run0',
    runs: 'root',
    valued: '-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U -r -t',
    switches: '-n -E -H -S -k -b -i -s --non-interactive --preserve-env --set-home --stdin --login --shell',
    assigns: true,
    opensShell: true,
  },
  { commands: 'nohup', runs: 'same' },
  { commands: 'setsid', runs: 'same', switches: '-c -f -w --ctty --fork --wait' },
  { commands: 'caffeinate', runs: 'same', valued: '-t -w', switches: '-d -i -m -s -u' },
  { commands: 'chronic', runs: 'same', switches: '-e -v' },
  { commands: 'unbuffer', runs: 'same', switches: '-p' },
  { commands: 'tini', runs: 'same', valued: '-e -p', switches: '-g -s -v -w' },
  { commands: 'dumb-init', runs: 'same', valued: '-r --rewrite', switches: '-c -v --single-child --verbose' },
  { commands: 'exec', runs: 'same', valued: '-a', switches: '-c -l' },
  {
    commands: 'xvfb-run',
    runs: 'prepared',
    valued: '-e -f -n -p -s -w --server-args --server-num',
    switches: '-a -d --auto-servernum',
  },
  { commands: 'arch', runs: 'prepared', valued: '-arch -e -d', switches: '-arm64 -arm64e -x86_64' },
  { commands: 'fakeroot|proxychains|torsocks|wsl', valued: '-d -u --distribution --user' },
  {
    commands: 'coverage run',
    runs: 'prepared',
    valued: '--source --rcfile --include --omit --data-file --concurrency --context',
    switches: '-m -a -p --module --append --branch --parallel-mode',
  },
  {
    commands: 'c8|nyc',
    runs: 'prepared',
    valued: '-r --reporter -n --include -x --exclude --lines --branches --functions --statements',
    switches: '--all --check-coverage --100',
  },
  {
    commands: 'ionice|strace|ltrace|systemd-run|nsenter|unshare|firejail',
    valued: '-c -n -o -e -p -t -u --unit',
  },
  { commands: 'flock|chroot|taskset|chrt|gosu|su-exec|setuidgid', valued: '-w -E', skip: 1 },
  { commands: 'runuser', valued: '-u -g', afterDashes: true },
  { commands: 'su|at|batch', skip: Infinity, opensShell: true },
  { commands: 'sshpass', valued: '-p -f -d' },
  {
    commands: 'ssh|autossh|mosh',
    runs: 'remote',
    valued: '-b -B -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w',
    switches: '-4 -6 -A -a -C -f -N -n -q -T -t -v -X -x -Y',
    skip: 1,
    joins: true,
    opensShell: true,
  },
  { commands: 'cross-env', runs: 'same', assigns: true },
  { commands: 'cross-env-shell', runs: 'prepared', assigns: true, joins: true },
  { commands: 'dotenv|env-cmd|envdir', runs: 'prepared', valued: '-e -f -v -c', afterDashes: true },
  {
    commands: 'npx|bunx|pnpx|uvx|corepack',
    runs: 'tool',
    valued: '-p --package --from --with --python -w --workspace --prefix',
    switches: '-y -q --yes --no --no-install --quiet --silent --offline --prefer-offline --bun --isolated',
  },
  {
    commands: `npm|pnpm|yarn|bun exec|dlx|x
      bundle|rbenv|pyenv|asdf|composer|opam|stack|cabal exec
      poetry|uv|pipenv|pdm|hatch|pipx|rye|pixi|conda|mamba|micromamba|devbox run
      uv tool run`,
    runs: 'tool',
    valued: `-p --package --with --python --project --directory --group --extra --env-file -n --name -e --workspace
      --filter --prefix --spec --only-group --no-group --with-requirements --with-editable --environment`,
    switches: `-y -q -m -v --yes --no --quiet --silent --verbose --offline --bun --workspaces --module --script --frozen
      --locked --no-sync --no-project --no-cache --isolated --active --dev --no-dev --all-extras --all-groups
      --all-packages --no-capture-output --live-stream`,
  },
  {
    commands: 'railway|heroku|foreman|holdpoint run',
    valued: '-a --app -e -n --name -p --project --task --attach',
  },
  { commands: 'mise|direnv|lerna exec\nmise x', runs: 'tool', afterDashes: true, skip: 1 },
  {
    commands: 'doppler|op|infisical run\naws-vault|chamber exec',
    runs: 'signed-in',
    afterDashes: true,
    skip: 1,
  },
  {
    commands: 'docker exec|run\ndocker compose|container exec|run\ndocker-compose exec|run',
    runs: 'container',
    valued: `-e -v -w -u -p -l -m --env --env-file --volume --workdir --user --publish --label --memory --cpus --gpus
      --name --network --net --platform --pull --restart --hostname --add-host --shm-size --tmpfs --index`,
    switches: `-i -t -d -T -P -q --interactive --tty --detach --rm --privileged --init --no-deps --read-only --build
      --no-TTY --service-ports --quiet --remove-orphans`,
    skip: 1,
  },
  {
    commands: 'kubectl exec|run|debug|rsh\nlxc|incus|multipass exec',
    runs: 'remote',
    valued: '-n -c --namespace --container --context',
    switches: '-i -t -q --stdin --tty --quiet',
    afterDashes: true,
    skip: 1,
  },
  {
    commands: 'yarn workspace *\nyarn|pnpm|bun !-e|--eval|-p|--print\nminikube|microk8s|k3s|sail|symfony',
    effect: 'unsure',
    valued: '-F --filter -C --dir --cwd',
  },
  {
    commands: 'git submodule foreach\ngit bisect run\ntmux new|new-session|new-window|send-keys\nscreen',
    effect: 'unsure',
    valued: '-s -t -n -S',
  },
];

/** Options whose value is a shell command. */
export const COMMAND_OPTIONS: Record<string, string> = {
  'su|runuser|script|flock|npx|sg\nvagrant ssh': '-c --command',
  'nix-shell|nodemon|watchexec': '--run --exec',
  'git rebase|difftool': '-x --exec --extcmd',
  'git -c=alias.*|-c=core.ssh*|-c=core.fsmonitor*|-c=core.editor*|-c=diff.*': '-c',
  'ssh|scp -o=proxycommand*|-o=localcommand*|-o=remotecommand*': '-o',
  'gcloud compute ssh\naws ecs execute-command\nfly ssh console\naz container exec':
    '--command -C --exec-command',
  ansible: '-a --args',
  'aws ssm send-command\naz vm|vmss run-command\naz aks command': '--parameters --scripts --command',
  tar: '--to-command --use-compress-program',
};
