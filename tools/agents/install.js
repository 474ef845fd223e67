// Apart from the checkout's own dependencies, because the agents take over a gigabyte.
require('../install').install(__dirname);
