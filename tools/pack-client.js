// `npm run pack:client -- [FOLDER]` writes the tarball of @holdpoint/client, by default to the current folder.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const manifest = require('../libs/client/package.json');
const { paths } = require('../tsconfig.base.json').compilerOptions;
const { ROOT } = require('./projects');

const STAGE = path.join(ROOT, 'dist/client');
/** Two builds, because a framework's types differ between its own two. */
const FORMATS = {
  import: { folder: 'esm', type: 'module', module: 'es2022' },
  require: { folder: 'cjs', type: 'commonjs', module: 'commonjs' },
};

const sourceOf = (subpath) => paths[path.posix.join(manifest.name, subpath)][0];
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, stdio: 'inherit' });
const writeJson = (file, value) => fs.writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);

function compile({ folder, type, module }) {
  const [config, outDir] = [path.join(ROOT, 'dist/client.json'), path.join(STAGE, folder)];
  writeJson(config, {
    extends: '../tsconfig.base.json',
    files: Object.keys(manifest.exports).map((subpath) => path.join(ROOT, sourceOf(subpath))),
    compilerOptions: {
      module,
      target: 'es2022',
      noEmit: false,
      declaration: true,
      rootDir: ROOT,
      outDir,
    },
  });
  run(ROOT, 'node_modules/typescript/bin/tsc', '--project', config);
  // The output has the checkout's layout, so the same aliases hold from its root.
  const aliases = path.join(outDir, 'tsconfig.json');
  writeJson(aliases, { compilerOptions: { outDir: '.', baseUrl: '.', paths } });
  run(ROOT, 'node_modules/.bin/tsc-alias', '--project', aliases, '--resolve-full-paths');
  fs.rmSync(aliases);
  writeJson(path.join(outDir, 'package.json'), { type, sideEffects: manifest.sideEffects });
}

/** The manifest is private as it stands, because its `exports` are those of the checkout's own build. */
function packedManifest() {
  const [exports, oldTypes] = [{}, {}];
  for (const subpath of Object.keys(manifest.exports)) {
    exports[subpath] = {};
    for (const [condition, { folder }] of Object.entries(FORMATS)) {
      const base = `./${folder}/${path.normalize(sourceOf(subpath)).replace(/\.ts$/, '')}`;
      exports[subpath][condition] = { types: `${base}.d.ts`, default: `${base}.js` };
    }
    if (subpath !== '.') oldTypes[subpath.slice(2)] = [exports[subpath].require.types];
  }
  const { types, default: main } = exports['.'].require;
  return {
    ...manifest,
    private: undefined,
    exports: { ...exports, './package.json': './package.json' },
    // For tools that do not read `exports`.
    main,
    types,
    typesVersions: { '*': oldTypes },
  };
}

require('./install').install();
const destination = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
fs.rmSync(STAGE, { recursive: true, force: true });
for (const folder of [STAGE, destination]) fs.mkdirSync(folder, { recursive: true });
Object.values(FORMATS).forEach(compile);
writeJson(path.join(STAGE, 'package.json'), packedManifest());
for (const file of ['libs/client/README.md', 'LICENSE'])
  fs.copyFileSync(path.join(ROOT, file), path.join(STAGE, path.basename(file)));
run(STAGE, 'npm', 'pack', '--loglevel=warn', '--pack-destination', destination);
