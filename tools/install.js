// Installs the dependencies unless node_modules already holds what the lock file asks for.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '..');
// Under `npm install --global` or `npm pack --dry-run`, the outer command's options arrive in the environment.
const HERE = ['--prefix', ROOT, '--no-global', '--location=project', '--no-dry-run'];

function packagesIn(lockFile) {
  const file = path.join(ROOT, lockFile);
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).packages : {};
}

function install() {
  const installed = packagesIn('node_modules/.package-lock.json');
  const isCurrent = Object.entries(packagesIn('package-lock.json')).every(
    ([name, { version, optional }]) => !name || optional || installed[name]?.version === version,
  );
  if (isCurrent) return;

  console.error('Installing dependencies…');
  // With scripts, this would run `prepare`, and so itself.
  const args = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...HERE];
  const { status } = spawnSync('npm', args, { cwd: ROOT, stdio: ['ignore', process.stderr, process.stderr] });
  if (status === 0) return;
  console.error('`npm ci` failed. Mend what it reports above, then run this again.');
  process.exit(1);
}

module.exports = { install };
