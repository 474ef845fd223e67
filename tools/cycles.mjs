// Fails on a cycle of imports, those of types too, between files or between gate-service's modules.
import { cruise } from 'dependency-cruiser';
import extractTSConfig from 'dependency-cruiser/config-utl/extract-ts-config';
import projects from './projects.js';

const MODULE = /^apps\/gate-service\/src\/[^/]+\//;

const { output } = await cruise(
  projects.projectRoots().map((root) => `${root}/src`),
  {
    includeOnly: '^(apps|libs|tools)/',
    exclude: '\\.(spec|fixture)\\.',
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
  undefined,
  { tsConfig: extractTSConfig('tsconfig.json') },
);
const imports = output.modules.flatMap(({ source, dependencies }) =>
  dependencies.map(({ resolved }) => [source, resolved]),
);

/** Cycles between the groups that `groupOf` puts files in, each as the imports that make it. */
function cyclesBetween(groupOf) {
  const leaving = new Map();
  for (const [from, to] of imports.filter(([from, to]) => groupOf(from) !== groupOf(to)))
    leaving.set(groupOf(from), (leaving.get(groupOf(from)) ?? new Map()).set(groupOf(to), `${from} → ${to}`));

  const [cycles, seen] = [[], new Set()];
  function visit(group, trail) {
    const start = trail.findIndex((step) => step.group === group);
    if (start >= 0) cycles.push(trail.slice(start).map((step) => step.edge));
    if (seen.has(group)) return;
    seen.add(group);
    for (const [next, edge] of leaving.get(group) ?? []) visit(next, [...trail, { group, edge }]);
  }
  for (const group of leaving.keys()) visit(group, []);
  return cycles.map((edges) => edges.join('\n  '));
}

const cycles = new Set([
  ...cyclesBetween((file) => file),
  ...cyclesBetween((file) => MODULE.exec(file)?.[0] ?? file),
]);
for (const cycle of cycles) console.error(`Import cycle:\n  ${cycle}\n`);
if (cycles.size > 0) {
  console.error('Move what both sides need to a file or module that imports neither.');
  process.exitCode = 1;
}
