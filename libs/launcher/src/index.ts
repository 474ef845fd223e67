export { defaultDataFolder } from './data-folder';
export { writePrivateFile } from './files';
export { launchServers, savedServers, type Servers } from './launch';
export { lockDataFolder, type DataFolderLock } from './lock';
export type { RunnerUserChange } from './nats/accounts';
export { runnerUserConfig } from './nats/config';
export { startNats, type PrivateNats } from './nats/start';
export { startPostgres } from './postgres/start';
export { freePort, type PrivateServer, type ServerOptions } from './private-server';
