export { connectToBroker } from './connect-to-broker';
export { testBroker, type TestBroker } from './broker';
export { execute, testDatabase, type TestDatabase } from './database';
export { eventually } from './eventually';
export { withTestServers } from './global-setup';
export { natsCluster, NatsServer } from './nats-server';
export { freePort } from './port';
export { SEED } from './seed';
export { tempFolder } from './servers-run';
export { smallDisk, type SmallDisk } from './small-disk';
export { tcpProxy, type TcpProxy } from './tcp-proxy';
export { type ModelReply, modelServer, type ModelServer } from './model-server';
export { cleanEnvironment, HOLDPOINT_BIN, registryEnvironment, ROOT, ServerProgram } from './program';
export {
  type Credentials,
  credentialsIn,
  type SplitStack,
  type Stack,
  startSplitStack,
  startStack,
} from './stack';
