// Gets a checkout ready to run, and does nothing where it already is.
async function prepare() {
  require('./install').install();
  require('./build').build();
  await require('./build-web').buildWeb();
}

module.exports = { prepared: prepare() };
