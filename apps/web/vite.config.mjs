import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { constants } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { compression, defineAlgorithm } from 'vite-plugin-compression2';

const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const { paths } = JSON.parse(readFileSync(at('../../tsconfig.base.json'), 'utf8')).compilerOptions;

export default defineConfig({
  root: at('.'),
  plugins: [
    react(),
    compression({
      include: /^assets\//,
      skipIfLargerOrEqual: false,
      algorithms: [
        'gzip',
        defineAlgorithm('brotliCompress', { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }),
      ],
    }),
  ],
  resolve: {
    alias: Object.entries(paths).map(([alias, [target]]) => ({
      find: new RegExp(`^${alias}$`),
      replacement: at(`../../${target}`),
    })),
  },
  build: {
    outDir: at('../../dist/web'),
    emptyOutDir: true,
    rolldownOptions: {
      input: { index: at('index.html'), worker: at('src/push/worker.ts') },
      // A browser looks for a new service worker at the old one's address.
      output: {
        entryFileNames: ({ name }) => (name === 'worker' ? 'app/worker.js' : 'assets/[name]-[hash].js'),
      },
    },
    // The Content-Security-Policy allows no data: address.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    // `light-dark()` stays as it is written.
    cssTarget: ['chrome123', 'firefox124', 'safari17.5'],
  },
  server: { proxy: { '/v1': { target: process.env.HOLDPOINT_URL ?? 'http://127.0.0.1:7420' } } },
});
