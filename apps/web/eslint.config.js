const hooks = require('eslint-plugin-react-hooks');
const { defineConfig } = require('eslint/config');
const root = require('../../eslint.config');

/** The root's rules for source reach JSX here, and its rules for tests reach the browser tests. */
const WIDER = { '**/*.ts': '**/*.{ts,tsx}', '**/*.spec.ts': '**/*.{spec,browser}.ts' };
const widened = (patterns) =>
  Array.isArray(patterns) ? patterns.map(widened) : (WIDER[patterns] ?? patterns);

module.exports = defineConfig(
  root.map((block) => ({
    ...block,
    ...(block.files && { files: widened(block.files) }),
    ...(block.ignores && { ignores: widened(block.ignores) }),
  })),
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['**/*.spec.ts'],
    languageOptions: { parserOptions: { project: './tsconfig.json', tsconfigRootDir: __dirname } },
    plugins: { 'react-hooks': hooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      '@typescript-eslint/no-restricted-imports': [
        'error',
        { name: '@holdpoint/contracts', allowTypeImports: true, message: 'It would put zod in the bundle.' },
      ],
    },
  },
);
