// Gives each folder with a project.json its name and targets, and works out what its tests depend on.
const fs = require('node:fs');
const path = require('node:path');
const { exists, filesIn, isTest, projectRoots, ROOT } = require('../projects');

const RUNS_THE_COMMAND = /\b(HOLDPOINT_BIN|ServerProgram|start\w*Stack)\b/;
const READS_ANYWHERE = /\bROOT\b/;

const read = (file) => fs.readFileSync(path.join(ROOT, file), 'utf8');
const codeIn = (root) => filesIn(root).filter((file) => /\.(tsx?|mjs)$/.test(file));
const captured = (pattern, file) => [...read(file).matchAll(pattern)].map(([, text]) => text);

/** The names of the projects whose aliases `file` mentions. */
function importedBy(file, paths) {
  const aliases = captured(/(?:from |import |import\(|require\()'(@holdpoint\/[\w/-]+)'/g, file);
  return aliases.filter((alias) => paths[alias]).map((alias) => paths[alias][0].split('/')[2]);
}

const aliases = () => JSON.parse(read('tsconfig.base.json')).compilerOptions.paths;

/** What `file` reaches with `join(__dirname, '…')` outside its project. A built file stands for its source. */
const reachedBy = (file, root) =>
  captured(/__dirname,\s*'([^']+)'/g, file)
    .map((relative) => path.join(path.dirname(file), relative).replace(/^dist(\/|$)/, ''))
    .filter((reached) => !`${reached}/`.startsWith(`${root}/`));

/** The files of libs/testing that `tests` load. Counting all it imports would tie every test to the chat fakes. */
function helpersOf(tests, paths) {
  const entries = tests.flatMap((file) => captured(/'(@holdpoint\/testing\/[\w/-]+)'/g, file));
  const files = new Set(['@holdpoint/testing', ...entries].flatMap((alias) => paths[alias] ?? []));
  for (const file of files)
    for (const relative of captured(/(?:from |import |import\()'(\.[^']*)'/g, file)) {
      const base = path.join(path.dirname(file), relative);
      for (const each of [`${base}.ts`, `${base}/index.ts`].filter(exists)) files.add(each);
    }
  return files;
}

function testInputs(root, tests) {
  const mention = (pattern) => tests.some((file) => pattern.test(read(file)));
  const paths = aliases();
  const imported = [...tests, ...helpersOf(tests, paths)].flatMap((file) => importedBy(file, paths));
  const used = new Set([...imported, ...(mention(RUNS_THE_COMMAND) ? ['cli', 'web'] : [])]);
  const projects = [...used].filter((name) => name !== 'testing');
  const reached = [
    ...tests.flatMap((file) => reachedBy(file, root)),
    ...(mention(READS_ANYWHERE) ? ['.'] : []),
  ];
  return [
    ...['default', '^production', 'compiler', 'jest'],
    { input: 'production', projects: ['testing', ...projects] },
    { input: 'production', projects, dependencies: true },
    ...(mention(RUNS_THE_COMMAND) ? ['{workspaceRoot}/bin/*'] : []),
    ...[...new Set(reached)].flatMap((at) => [
      path.join('{workspaceRoot}', at, '**/*'),
      ...(path.extname(at) ? [`{workspaceRoot}/${at}`] : []),
    ]),
  ];
}

function project(root) {
  // The system, agent and browser tests need programs that Nx cannot see, so they are never cached.
  const tests = codeIn(`${root}/src`).filter(
    (file) => isTest(file) && !/\.(system|agents)\.spec\./.test(file),
  );
  const target = (tool, inputs, more) => ({ executor: `./tools/nx:${tool}`, cache: true, inputs, ...more });
  return {
    name: path.basename(root),
    projectType: root.startsWith('libs/') ? 'library' : 'application',
    targets: {
      build: target('compile', ['production', 'compiler'], {
        dependsOn: ['^build'],
        outputs: ['{workspaceRoot}/dist/{projectRoot}'],
      }),
      lint: target('lint', ['default', '^production', 'compiler', '{workspaceRoot}/eslint.config.js']),
      typecheck: target('typecheck', ['production', '^production', 'compiler']),
      // Waiting for every build keeps the tests in one run of Jest, with one Postgres.
      test: target('test', testInputs(root, tests), { dependsOn: [{ target: 'build', projects: '*' }] }),
    },
  };
}

exports.createNodes = [
  '{apps,libs,tools}/*/project.json',
  (files) => files.map((file) => [file, { projects: { [path.dirname(file)]: project(path.dirname(file)) } }]),
];

/** Nx's own analysis counts tests, which use libs/testing, which uses what they test: all would depend on all. */
exports.createDependencies = () => {
  const paths = aliases();
  return projectRoots().flatMap((root) =>
    codeIn(`${root}/src`)
      .filter((file) => !isTest(file))
      .flatMap((sourceFile) =>
        importedBy(sourceFile, paths).map((target) => ({
          source: path.basename(root),
          target,
          sourceFile,
          type: 'static',
        })),
      )
      .filter(({ source, target }) => source !== target),
  );
};
