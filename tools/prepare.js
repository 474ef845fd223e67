// Gets a checkout ready to run, and does nothing where it already is.

/**
 * npm prepares a git clone with an inner `npm install`, which inherits `--global` and so replaces the folder that
 * the outer one is filling. Left alone, that reports success and leaves a dead link.
 */
function refuseGlobalGitInstall({ _PACOTE_NO_PREPARE_: isGitClone, ...env }) {
  if (!isGitClone || (env.npm_config_global !== 'true' && env.npm_config_location !== 'global')) return;
  console.error('npm cannot build a git URL during a global install. Pack it first:');
  console.error('  npm pack git+URL && npm install -g ./holdpoint-*.tgz');
  process.exit(1);
}

refuseGlobalGitInstall(process.env);
require('./install').install();
require('./build').build();
