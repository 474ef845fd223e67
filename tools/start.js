// `npm start -- ARGS` is `holdpoint up ARGS`, in this process so that signals reach it.
require('./refuse-windows');
require('./prepare');

process.argv.splice(2, 0, 'up');
require('../bin/holdpoint.js');
