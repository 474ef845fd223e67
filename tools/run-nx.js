// `node tools/run-nx.js ARGS` is `nx ARGS`, as the npm scripts want it.
const { spawnSync } = require('node:child_process');
const { ROOT } = require('./projects');

function nx(args, stdio = 'inherit') {
  // A .env file here is Compose's, with a real installation's settings.
  const env = { ...process.env, NX_LOAD_DOT_ENV_FILES: 'false', NX_ISOLATE_PLUGINS: 'false' };
  return spawnSync('node_modules/.bin/nx', args, { cwd: ROOT, env, stdio });
}

module.exports = { nx };
if (require.main === module) process.exitCode = nx(process.argv.slice(2)).status ?? 1;
