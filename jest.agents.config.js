// The suites that drive real coding agents. `npm run test:agents` installs those, and takes the network away.
module.exports = {
  ...require('./jest.system.config'),
  testMatch: ['**/*.agents.spec.ts'],
  // Five wait for a minute, and three at a time start and run.
  maxConcurrency: 8,
  testTimeout: 480_000,
};
