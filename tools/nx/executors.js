// Nx hands each of these all the projects that its cache cannot answer for, and the tool runs once over them.
// A run for each would read the same types, and start a Postgres, thirty times.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const ROOT = path.join(__dirname, '../..');
// What Nx adds would reach the programs under test.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(NX_|FORCE_COLOR$)/.test(name)),
);

const passes = (program, ...args) =>
  spawnSync(process.execPath, [`node_modules/${program}`, ...args], { cwd: ROOT, env, stdio: 'inherit' })
    .status === 0;

/** Each takes the projects' folders and a file that it may write, and returns the folders that failed. */
const TOOLS = {
  async compile(roots) {
    for (const root of roots) fs.rmSync(path.join(ROOT, 'dist', root), { recursive: true, force: true });
    await require('@swc/cli').swcDir({
      cliOptions: {
        filenames: roots.map((root) => `${root}/src`),
        extensions: ['.ts'],
        ignore: ['**/*.{spec,fixture}.ts'],
        outDir: 'dist',
        sync: true,
        quiet: true,
      },
      swcOptions: require('../swc-options').forDist,
    });
    return [];
  },

  lint: (roots) => (passes('eslint/bin/eslint.js', ...roots) ? [] : roots),

  typecheck(roots, config) {
    const tsc = (project) => passes('typescript-native/bin/tsc', '-p', project);
    const apart = roots.filter((root) => fs.existsSync(path.join(ROOT, root, 'tsconfig.json')));
    const together = roots.filter((root) => !apart.includes(root));
    const include = together.map((root) => path.join(ROOT, root, 'src'));
    const compilerOptions = { typeRoots: [path.join(ROOT, 'node_modules/@types')] };
    fs.writeFileSync(
      config,
      JSON.stringify({ extends: path.join(ROOT, 'tsconfig.json'), compilerOptions, include }),
    );
    return [...(together.length === 0 || tsc(config) ? [] : together), ...apart.filter((root) => !tsc(root))];
  },

  test(roots, report) {
    const patterns = roots.map((root) => `^${root}/`);
    if (passes('jest/bin/jest.js', '--passWithNoTests', '--json', '--outputFile', report, ...patterns))
      return [];
    // The projects that passed are cached, so the next run repeats only the others.
    const files = fs.existsSync(report) ? JSON.parse(fs.readFileSync(report, 'utf8')).testResults : [];
    const failed = roots.filter((root) =>
      files.some(({ name, status }) => status === 'failed' && name.startsWith(path.join(ROOT, root, '/'))),
    );
    return failed.length > 0 ? failed : roots;
  },
};

async function failedAmong(tool, roots) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'holdpoint-nx-'));
  process.chdir(ROOT);
  try {
    return await TOOLS[tool](roots, path.join(folder, `${tool}.json`));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

for (const tool of Object.keys(TOOLS)) {
  exports[tool] = async (graph) => {
    const [tasks, startTime] = [Object.values(graph.tasks), Date.now()];
    const failed = await failedAmong(
      tool,
      tasks.map(({ projectRoot }) => projectRoot),
    );
    return Object.fromEntries(
      tasks.map(({ id, projectRoot }) => [
        id,
        { success: !failed.includes(projectRoot), terminalOutput: '', startTime, endTime: Date.now() },
      ]),
    );
  };
}

/** For `--batch=false`. */
exports.alone = async (_options, { target, projectName, projectGraph }) => {
  const failed = await failedAmong(target.executor.split(':')[1], [
    projectGraph.nodes[projectName].data.root,
  ]);
  return { success: failed.length === 0 };
};
