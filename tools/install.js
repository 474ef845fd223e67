// Installs the dependencies unless node_modules already holds what the lock file asks for.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const ROOT = path.join(__dirname, '..');
// Under `npm install --global` or `npm pack --dry-run`, the outer command's options arrive in the environment.
const HERE = ['--no-global', '--location=project', '--no-dry-run'];

function packagesIn(file) {
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).packages : {};
}

function install(folder = ROOT) {
  const installed = packagesIn(path.join(folder, 'node_modules/.package-lock.json'));
  const isCurrent = Object.entries(packagesIn(path.join(folder, 'package-lock.json'))).every(
    ([name, { version, optional }]) => !name || optional || installed[name]?.version === version,
  );
  if (isCurrent) return;

  console.error('Installing dependencies…');
  // With scripts, this would run `prepare`, and so itself.
  const args = [
    'ci',
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--prefix',
    folder,
    ...HERE,
  ];
  const { status } = spawnSync('npm', args, {
    cwd: folder,
    stdio: ['ignore', process.stderr, process.stderr],
  });
  if (status === 0) return;
  console.error('`npm ci` failed. Mend what it reports above, then run this again.');
  process.exit(1);
}

module.exports = { install };
