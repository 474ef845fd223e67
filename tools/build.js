// Compiles each changed source file to the same path under dist/. Types are checked by `npm run typecheck`.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { paths } = require('../tsconfig.base.json').compilerOptions;
const swcOptions = require('./swc-options');

const ROOT = path.join(__dirname, '..');
const DIST = path.join(ROOT, 'dist');
// Vite builds it.
const WEB = path.join('apps', 'web', 'src');
const MANIFEST = path.join(DIST, 'manifest.json');

function sourceFiles() {
  return ['apps', 'libs']
    .flatMap((group) => fs.readdirSync(path.join(ROOT, group)).map((name) => path.join(group, name, 'src')))
    .filter((folder) => folder !== WEB && fs.existsSync(path.join(ROOT, folder)))
    .flatMap((folder) =>
      fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((file) => path.join(folder, file)),
    )
    .filter((file) => file.endsWith('.ts') && !/\.(spec|fixture)\.ts$/.test(file));
}

const outputOf = (file) => path.join(DIST, file.replace(/\.ts$/, '.js'));

/** Turns `@holdpoint/…` into relative paths, so that dist/ runs with no loader. */
function linkProjects(code, file) {
  return code.replace(/require\(["'](@holdpoint\/[\w/-]+)["']\)/g, (_, alias) => {
    if (!paths[alias]) throw new Error(`${file} imports ${alias}, which tsconfig.base.json does not map.`);
    const target = path.relative(path.dirname(outputOf(file)), outputOf(paths[alias][0]));
    return `require(${JSON.stringify(`./${target}`)})`;
  });
}

// By rename, so that a process starting beside the build never reads half a file.
function writeWhole(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.${process.pid}`, text);
  fs.renameSync(`${file}.${process.pid}`, file);
}

/** Makes `@holdpoint/client` resolve in this checkout as it does once installed, for the examples. */
function linkClient() {
  const home = path.join(ROOT, 'node_modules', '@holdpoint', 'client');
  writeWhole(path.join(home, 'package.json'), fs.readFileSync(path.join(ROOT, 'libs/client/package.json')));
  try {
    fs.symlinkSync(path.relative(home, DIST), path.join(home, 'dist'));
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
}

function build() {
  const built = fs.existsSync(MANIFEST) ? JSON.parse(fs.readFileSync(MANIFEST, 'utf8')) : {};
  const settings = JSON.stringify([swcOptions, paths, fs.readFileSync(__filename, 'utf8')]);
  const manifest = {};
  for (const file of sourceFiles()) {
    const source = fs.readFileSync(path.join(ROOT, file), 'utf8');
    manifest[file] = createHash('sha256').update(settings).update(source).digest('base64');
    if (manifest[file] === built[file] && fs.existsSync(outputOf(file))) continue;
    const { code } = require('@swc/core').transformSync(source, { ...swcOptions, filename: file });
    writeWhole(outputOf(file), linkProjects(code, file));
  }
  for (const file of Object.keys(built)) if (!manifest[file]) fs.rmSync(outputOf(file), { force: true });
  writeWhole(MANIFEST, JSON.stringify(manifest));
  linkClient();
}

module.exports = { build };
