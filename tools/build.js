// Has Nx build every project, unless nothing has changed: starting Nx takes seconds, and `npm start` should not.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { filesIn, foldersIn, GROUPS, isTest, projectRoots, ROOT } = require('./projects');
const { nx } = require('./run-nx');

const STAMP = path.join(ROOT, 'dist/.built');
const LOCK = path.join(ROOT, '.nx/building');
const LONGEST_BUILD_MS = 5 * 60_000;
const SETTINGS = ['nx.json', 'package-lock.json', 'tsconfig.base.json'];

function hashOf(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`\0${file}\0`).update(fs.readFileSync(path.join(ROOT, file)));
  return hash.digest('hex');
}

const hashOfOutput = () => hashOf([...GROUPS, 'web'].flatMap((folder) => filesIn(`dist/${folder}`)));

function removeFormerProjects() {
  const current = projectRoots().map((root) => `dist/${root}`);
  for (const folder of GROUPS.flatMap((group) => foldersIn(`dist/${group}`)))
    if (!current.includes(folder)) fs.rmSync(path.join(ROOT, folder), { recursive: true });
}

/** Makes `@holdpoint/client` resolve in this checkout as it does once installed, for the examples. */
function linkClient() {
  const home = path.join(ROOT, 'node_modules/@holdpoint/client');
  fs.mkdirSync(home, { recursive: true });
  for (const target of ['libs/client/package.json', 'dist']) {
    const link = path.join(home, path.basename(target));
    if (fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) continue;
    fs.rmSync(link, { force: true });
    fs.symlinkSync(`../../../${target}`, link);
  }
}

const unlock = () => fs.rmSync(LOCK, { force: true });

function isLockHeld() {
  try {
    process.kill(Number(fs.readlinkSync(LOCK)), 0);
    return Date.now() - fs.lstatSync(LOCK).mtimeMs < LONGEST_BUILD_MS;
  } catch {
    return false;
  }
}

/** Of two builds at once, one could cache a folder that the other is emptying. */
function lock() {
  fs.mkdirSync(path.dirname(LOCK), { recursive: true });
  for (;;) {
    try {
      return fs.symlinkSync(String(process.pid), LOCK);
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    if (isLockHeld()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    else unlock();
  }
}

function buildWhatChanged() {
  linkClient();
  const sources = hashOf([...SETTINGS, ...GROUPS.flatMap(filesIn).filter((file) => !isTest(file))]);
  if (fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === sources + hashOfOutput()) return;

  console.error('Building…');
  removeFormerProjects();
  const { status, error, stdout, stderr } = nx(
    ['run-many', '--targets=build', '--output-style=static'],
    'pipe',
  );
  if (status !== 0) {
    console.error(error?.message ?? `${stdout}${stderr}`);
    console.error('The build failed. Mend what it reports above, then run this again.');
    process.exit(1);
  }
  fs.writeFileSync(STAMP, sources + hashOfOutput());
}

function build() {
  lock();
  buildWhatChanged();
  unlock();
}

module.exports = { build };
