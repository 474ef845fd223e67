const js = require('@eslint/js');
const nx = require('@nx/eslint-plugin');
const { defineConfig } = require('eslint/config');
const globals = require('globals');
const ts = require('typescript-eslint');

const SERVER_PACKAGES = ['@nestjs/*', 'typeorm', 'pg', 'nats', 'fastify', 'pino'];
const LIBRARIES = [
  'contracts',
  'domain',
  'infrastructure',
  'client',
  'cards',
  'audit',
  'integration',
  'policy-file',
  'history',
];
const SERVICES = '^@holdpoint/(\\w+-service|notifier-\\w+)$';

/** For each tag in a project.json, the tags that it may import. */
const MAY_IMPORT = {
  contracts: ['contracts'],
  domain: ['contracts'],
  client: ['contracts', 'client'],
  infrastructure: ['contracts', 'infrastructure'],
  cards: ['contracts', 'infrastructure', 'client'],
  integration: ['contracts', 'domain', 'infrastructure', 'client', 'integration'],
  audit: ['contracts', 'domain'],
  'policy-file': ['contracts', 'domain', 'client'],
  history: ['contracts', 'domain', 'client', 'audit', 'policy-file'],
  service: LIBRARIES,
  installation: [...LIBRARIES, 'service'],
  cli: [...LIBRARIES, 'installation'],
  tool: [...LIBRARIES, 'installation', 'cli'],
  testing: LIBRARIES,
  e2e: [...LIBRARIES, 'testing'],
};

const boundaries = (allow = []) => [
  'error',
  {
    // The rule bars every import of an app. These are for libs/installation; `no-restricted-imports` bars the rest.
    allow: [SERVICES, '@holdpoint/cli/*', ...allow],
    // The CLI loads server code on demand, so that a client command starts fast.
    checkDynamicDependenciesExceptions: ['@holdpoint/.*'],
    depConstraints: Object.entries(MAY_IMPORT).map(([sourceTag, onlyDependOnLibsWithTags]) => ({
      sourceTag,
      onlyDependOnLibsWithTags,
      bannedExternalImports: ['contracts', 'domain', 'client', 'audit'].includes(sourceTag)
        ? SERVER_PACKAGES
        : [],
    })),
  },
];

module.exports = defineConfig(
  { ignores: ['dist', '.nx', 'coverage'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ['error', 'smart'] } },
  {
    files: ['**/*.ts'],
    extends: [ts.configs.recommended],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': boundaries(),
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['libs/installation/**'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: SERVICES, message: 'Only libs/installation composes services.' }] },
      ],
    },
  },
  {
    files: ['**/*.ts'],
    ignores: ['**/*.spec.ts', '**/*.fixture.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['**/*.spec.ts', '**/*.fixture.ts'],
    languageOptions: { globals: globals.jest },
    rules: { '@nx/enforce-module-boundaries': boundaries(['@holdpoint/testing', '@holdpoint/testing/*']) },
  },
  {
    // Both buses are held to one suite, and the embedded one is fed from the log.
    files: ['libs/bus/src/transports.fixture.ts'],
    rules: { '@nx/enforce-module-boundaries': boundaries(['@holdpoint/testing', '@holdpoint/event-log']) },
  },
);
