// The suites that drive real coding agents. `npm run test:agents` installs those, and takes the network away.
module.exports = {
  ...require('./jest.system.config'),
  testMatch: ['**/*.agents.spec.ts'],
  testTimeout: 480_000,
};
