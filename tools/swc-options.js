// How TypeScript becomes CommonJS.
const { paths } = require('../tsconfig.base.json').compilerOptions;
const { ROOT } = require('./projects');

const forJest = {
  swcrc: false,
  // The annotation lets an ES module import the exports by name.
  module: { type: 'commonjs', exportInteropAnnotation: true },
  jsc: {
    target: 'es2022',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};

/** `@holdpoint/…` becomes a relative path, so that dist/ runs with no loader. */
const forDist = {
  ...forJest,
  module: { ...forJest.module, resolveFully: true },
  jsc: { ...forJest.jsc, baseUrl: ROOT, paths },
};

module.exports = { forDist, forJest };
