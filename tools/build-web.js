// Builds the web app into dist/web, unless that is already made from the same inputs.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const zlib = require('node:zlib');

const ROOT = path.join(__dirname, '..');
const OUTPUT = path.join(ROOT, 'dist/web');
const STAMP = path.join(OUTPUT, '.inputs');
const INPUT_FOLDERS = ['apps/web', 'libs/console', 'libs/client', 'libs/contracts'].map((at) => `${at}/src`);
const INPUT_FILES = [
  'apps/web/index.html',
  'apps/web/vite.config.mjs',
  'package.json',
  'tsconfig.base.json',
  'tools/build-web.js',
];

function hashOfInputs() {
  const sources = INPUT_FOLDERS.flatMap((folder) =>
    fs.readdirSync(path.join(ROOT, folder), { recursive: true }).map((file) => path.join(folder, file)),
  ).filter((file) => /(?<!\.spec|\.fixture)\.(tsx?|css|svg)$/.test(file));
  const hash = createHash('sha256');
  for (const file of [...INPUT_FILES, ...sources.sort()]) {
    hash.update(`\0${file}\0`).update(fs.readFileSync(path.join(ROOT, file)));
  }
  return hash.digest('hex');
}

// By rename, so that neither a running server nor a second build meets half a file.
function writeWhole(file, content) {
  const draft = path.join(OUTPUT, `.${process.pid}-${path.basename(file)}`);
  fs.writeFileSync(draft, content);
  fs.renameSync(draft, file);
}

function writeAssets(assets) {
  const folder = path.join(OUTPUT, 'assets');
  fs.mkdirSync(folder, { recursive: true });
  const brotli = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 9 } };
  for (const { fileName, code, source } of assets) {
    const [file, content] = [path.join(OUTPUT, fileName), code ?? source];
    writeWhole(file, content);
    writeWhole(`${file}.gz`, zlib.gzipSync(content, { level: 9 }));
    writeWhole(`${file}.br`, zlib.brotliCompressSync(content, brotli));
  }
  const names = new Set(assets.map(({ fileName }) => path.basename(fileName)));
  return fs
    .readdirSync(folder)
    .filter((name) => !names.has(name.replace(/\.(gz|br)$/, '')))
    .map((name) => path.join(folder, name));
}

async function buildWeb() {
  const inputs = hashOfInputs();
  const page = path.join(OUTPUT, 'index.html');
  if (fs.existsSync(page) && fs.existsSync(STAMP) && fs.readFileSync(STAMP, 'utf8') === inputs) return;

  // Vite would bundle React's development build for any other value, such as Jest's `test`.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  const { output } = await build({
    configFile: path.join(ROOT, 'apps/web/vite.config.mjs'),
    configLoader: 'native',
    logLevel: 'warn',
    build: { write: false },
  }).finally(() => {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  });

  const stale = writeAssets(output.filter(({ fileName }) => fileName !== 'index.html'));
  writeWhole(page, output.find(({ fileName }) => fileName === 'index.html').source);
  writeWhole(STAMP, inputs);
  for (const file of stale) fs.rmSync(file, { force: true });
}

module.exports = { buildWeb };
