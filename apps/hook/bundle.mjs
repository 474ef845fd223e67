// A hook starts twice for every tool call, and finding and compiling its code would take longer than its work.
// So this writes it as one file, and beside that what V8 makes of it. bin/holdpoint.js runs both.
import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'rolldown';

const FOLDER = 'dist/apps/hook';

const { output } = await build({
  input: 'apps/hook/src/main.ts',
  tsconfig: 'tsconfig.json',
  platform: 'node',
  output: {
    dir: FOLDER,
    cleanDir: true,
    format: 'cjs',
    // What is imported on demand is still evaluated only then.
    codeSplitting: false,
    dynamicImportInCjs: false,
    // Text that is all ASCII is read faster.
    minify: { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } },
    postBanner: `/* Includes unbash.\n${readFileSync('node_modules/unbash/LICENSE', 'utf8')}*/\n(function (exports, require, __filename) {`,
    postFooter: '})',
  },
});

// V8 would compile only the outermost function, and refuses code that was saved under other flags than its own.
setFlagsFromString('--no-lazy');
const script = new Script(output[0].code);
setFlagsFromString('--lazy');
writeFileSync(
  `${FOLDER}/${process.version}-${process.platform}-${process.arch}.v8`,
  script.createCachedData(),
);
