// Gets a checkout ready to run, and does nothing where it already is.

/** Left alone, npm links the command to its temporary clone, deletes the clone and reports success. */
function refuseDanglingInstall({ _PACOTE_NO_PREPARE_: isGitClone, ...env }) {
  const isGlobal = env.npm_config_global === 'true' || env.npm_config_location === 'global';
  if (!isGitClone || !isGlobal || env.npm_config_install_links === 'true') return;
  console.error(
    'To install from git globally, npm needs one more option: npm install -g --install-links URL',
  );
  process.exit(1);
}

async function prepare() {
  refuseDanglingInstall(process.env);
  require('./install').install();
  require('./build').build();
  await require('./build-web').buildWeb();
}

module.exports = { prepared: prepare() };
