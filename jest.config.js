const { paths } = require('./tsconfig.base.json').compilerOptions;
const { forJest } = require('./tools/swc-options');

/** Packages that ship as ES modules only, which Jest cannot require as they are. */
const ES_MODULES = [
  'agent-base',
  'content-disposition',
  'get-east-asian-width',
  'https-proxy-agent',
  'jose',
  'marked',
  'oauth4webapi',
  'openid-client',
  'p-limit',
  'proxy-agent-negotiate',
  'unbash',
  'web-push',
  'yocto-queue',
];

module.exports = {
  roots: ['<rootDir>/apps', '<rootDir>/libs', '<rootDir>/tools'],
  testMatch: ['**/*.spec.ts'],
  testPathIgnorePatterns: ['/node_modules/', '\\.(system|agents)\\.spec\\.ts$'],
  testEnvironment: '<rootDir>/tools/jest-environment.js',
  testTimeout: 60_000,
  // One more than two cores, since the integration tests often wait. More would crowd the run's one Postgres.
  maxWorkers: 3,
  // The concurrent chat tests mostly wait on other processes.
  maxConcurrency: 12,
  // Jest maps no module names for these two, so they come from the build.
  globalSetup: '<rootDir>/dist/libs/testing/src/global-setup.js',
  globalTeardown: '<rootDir>/dist/libs/testing/src/global-teardown.js',
  transform: { '\\.[jt]s$': ['@swc/jest', forJest] },
  transformIgnorePatterns: [`/node_modules/(?!(${ES_MODULES.join('|')})/)`, '<rootDir>/dist/'],
  moduleNameMapper: Object.fromEntries(
    Object.entries(paths).map(([alias, [target]]) => [`^${alias}$`, `<rootDir>/${target}`]),
  ),
};
