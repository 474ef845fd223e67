// Jest loads every module again for each spec, and compiles it again too. Here a worker compiles each file once.
const { setFlagsFromString } = require('node:v8');
const vm = require('node:vm');
const { TestEnvironment } = require('jest-environment-node');

// The next spec needs the same bytecode.
setFlagsFromString('--no-flush-bytecode');

const { compileFunction } = vm;
const scripts = new Map();

vm.compileFunction = (source, parameters, options) => {
  if (!options?.parsingContext) return compileFunction(source, parameters, options);
  const { filename, parsingContext } = options;
  if (scripts.get(filename)?.source !== source) {
    const wrapped = `(function (${parameters}) {${source.replace(/^#!/, '//')}\n})`;
    scripts.set(filename, { source, script: new vm.Script(wrapped, { filename }) });
  }
  return scripts.get(filename).script.runInContext(parsingContext);
};

module.exports = TestEnvironment;
