const hooks = require('eslint-plugin-react-hooks');
const { defineConfig } = require('eslint/config');
const globals = require('globals');
const ts = require('typescript-eslint');
const root = require('../../eslint.config');

const ofRoot = (rule) => root.findLast(({ rules }) => rules?.[rule]).rules[rule];

module.exports = defineConfig(
  root,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname } },
    plugins: { 'react-hooks': hooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      '@typescript-eslint/no-unused-vars': ofRoot('@typescript-eslint/no-unused-vars'),
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { name: '@holdpoint/contracts', allowTypeImports: true, message: 'It would put zod in the bundle.' },
      ],
    },
  },
  {
    files: ['browser/**/*.ts', '**/*.spec.ts'],
    extends: [ts.configs.disableTypeChecked],
    languageOptions: { globals: globals.jest },
    rules: { '@nx/enforce-module-boundaries': 'off' },
  },
);
