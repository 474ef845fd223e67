// How TypeScript becomes CommonJS, for the build and for Jest alike.
module.exports = {
  swcrc: false,
  // The annotation lets an ES module import the exports by name.
  module: { type: 'commonjs', exportInteropAnnotation: true },
  jsc: {
    target: 'es2022',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};
