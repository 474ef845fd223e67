// What can be learnt from a log, be it a server's or an export.
export { simulate } from './calls/simulate';
export { suggest } from './calls/suggest';
export { save } from './files';
export type { Log } from './log';
export { LogCopy } from './log-copy';
export type { Progress } from './progress';
export { replayGate, replayMoment } from './replay/replay';
export { verifyFile } from './verify/verify';
