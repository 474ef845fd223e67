// `npm test` tests each project that has changed since it last passed. `npm test -- ARGS` is `jest ARGS`.
require('./prepare');

if (process.argv.length > 2) require('jest').run();
// All is built, and Nx would copy dist/ from its cache again, under any server that runs from it.
else
  process.exitCode =
    require('./run-nx').nx(['run-many', '--targets=test', '--exclude-task-dependencies']).status ?? 1;
