// `npm run pack:client -- [FOLDER]` writes the tarball of @holdpoint/client, by default to the current folder.
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { paths } = require('../tsconfig.base.json').compilerOptions;
// It is private as it stands, because its `exports` are those of the checkout's own build.
const manifest = { ...require('../libs/client/package.json'), private: undefined };
const swcOptions = require('./swc-options');

require('./install').install();
const swc = require('@swc/core');
const ts = require('typescript');

const ROOT = path.join(__dirname, '..');
/** Two builds, because a framework's types differ between its own two. */
const FORMATS = {
  import: { folder: 'esm', type: 'module', module: { type: 'es6' } },
  require: { folder: 'cjs', type: 'commonjs', module: swcOptions.module },
};

const sourceOfAlias = (alias) => path.join(ROOT, paths[alias][0]);
const ENTRIES = Object.keys(manifest.exports).map((subpath) => [
  subpath,
  sourceOfAlias(path.posix.join(manifest.name, subpath)),
]);

/** `libs/client/src/guard/guard.ts` as `client/guard/guard`. */
const placeOf = (source) => path.relative(path.join(ROOT, 'libs'), source).replace(/\/src(?=\/)|\.ts$/g, '');

/** Undefined for another package, which must then be one that the manifest names. */
function sourceOf(specifier, importer) {
  if (paths[specifier]) return sourceOfAlias(specifier);
  if (specifier.startsWith('.')) {
    const base = path.resolve(path.dirname(importer), specifier);
    return fs.existsSync(`${base}.ts`) ? `${base}.ts` : path.join(base, 'index.ts');
  }
  const [name] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
  if (name in manifest.dependencies || name in manifest.peerDependencies) return undefined;
  throw new Error(`${importer} imports ${name}, which libs/client/package.json does not depend on.`);
}

/** Compiles whatever the entry points reach, with each import of our own turned into a relative path. */
function compileAll(compile) {
  const outputs = new Map(ENTRIES.map(([, source]) => [source, '']));
  for (const source of outputs.keys()) {
    let text = compile(source);
    const imports = ts.preProcessFile(text).importedFiles.sort((a, b) => b.pos - a.pos);
    for (const { fileName: specifier, pos } of imports) {
      const target = sourceOf(specifier, source);
      if (!target) continue;
      if (!outputs.has(target)) outputs.set(target, '');
      const relative = path.relative(path.dirname(placeOf(source)), placeOf(target));
      const linked = `${relative.startsWith('.') ? '' : './'}${relative}.js`;
      text = text.slice(0, pos) + text.slice(pos).replace(specifier, linked);
    }
    outputs.set(source, text);
  }
  return outputs;
}

function declarations() {
  const { config } = ts.readConfigFile(path.join(ROOT, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent({ ...config, include: [] }, ts.sys, ROOT);
  const program = ts.createProgram(
    ENTRIES.map(([, source]) => source),
    { ...options, noEmit: false, declaration: true, emitDeclarationOnly: true },
  );
  return compileAll((source) => {
    let declared;
    const { diagnostics } = program.emit(program.getSourceFile(source), (_file, text) => (declared = text));
    if (diagnostics.length === 0) return declared;
    throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));
  });
}

function stage(folder) {
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  };
  const types = declarations();
  const modules = compileAll(
    (source) => swc.transformFileSync(source, { ...swcOptions, module: FORMATS.import.module }).code,
  );
  for (const { folder: format, type, module } of Object.values(FORMATS)) {
    write(`${format}/package.json`, JSON.stringify({ type, sideEffects: manifest.sideEffects }));
    for (const [source, text] of types) write(`${format}/${placeOf(source)}.d.ts`, text);
    for (const [source, text] of modules)
      write(`${format}/${placeOf(source)}.js`, swc.transformSync(text, { ...swcOptions, module }).code);
  }
  write('package.json', `${JSON.stringify(packedManifest(), null, 2)}\n`);
  write('README.md', fs.readFileSync(path.join(ROOT, 'libs/client/README.md')));
  write('LICENSE', fs.readFileSync(path.join(ROOT, 'LICENSE')));
}

function packedManifest() {
  const [exports, oldTypes] = [{}, {}];
  for (const [subpath, source] of ENTRIES) {
    exports[subpath] = {};
    for (const [condition, { folder }] of Object.entries(FORMATS)) {
      const base = `./${folder}/${placeOf(source)}`;
      exports[subpath][condition] = { types: `${base}.d.ts`, default: `${base}.js` };
    }
    if (subpath !== '.') oldTypes[subpath.slice(2)] = [exports[subpath].require.types];
  }
  const { types, default: main } = exports['.'].require;
  return {
    ...manifest,
    exports: { ...exports, './package.json': './package.json' },
    // For tools that do not read `exports`.
    main,
    types,
    typesVersions: { '*': oldTypes },
  };
}

const destination = path.resolve(process.env.INIT_CWD ?? '.', process.argv[2] ?? '.');
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'holdpoint-client-'));
try {
  stage(folder);
  fs.mkdirSync(destination, { recursive: true });
  execFileSync('npm', ['pack', '--loglevel=warn', '--pack-destination', destination], {
    cwd: folder,
    stdio: 'inherit',
  });
} finally {
  fs.rmSync(folder, { recursive: true });
}
