// The tests that need Chromium. They are not part of `npm test`.
const root = require('../../../jest.config');

module.exports = {
  ...root,
  rootDir: '../../..',
  roots: ['<rootDir>/apps/web/browser'],
  testMatch: ['**/*.browser.ts'],
  testTimeout: 300_000,
  maxWorkers: 1,
};
