// Gets a checkout ready to run, and does nothing where it already is.
require('./install').install();
require('./build').build();
