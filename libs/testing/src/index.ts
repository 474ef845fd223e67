export { freePort } from '@holdpoint/launcher';
export { testBroker, type TestBroker } from './broker';
export { testDatabase, type TestDatabase } from './database';
export { eventually } from './eventually';
export { SEED } from './seed';
export { tempFolder } from './servers-run';
export { tcpProxy, type TcpProxy } from './tcp-proxy';
export { type ModelReply, modelServer, type ModelServer } from './model-server';
