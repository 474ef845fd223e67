// The suites that install the package, run clusters, or need helm, docker-compose or promtool.
module.exports = {
  ...require('./jest.config'),
  testMatch: ['**/*.system.spec.ts'],
  testPathIgnorePatterns: ['/node_modules/'],
  maxWorkers: 2,
  testTimeout: 240_000,
};
