import { Global, Module } from '@nestjs/common';
import { Directories } from './directory';

export { accountKey, agentStream, Directories, Directory, type EntryKind } from './directory';
export { assertNameFree, assertNamesExist, entryNamed, namesAt, notFound } from './names';
export { DIRECTORY_TABLES, directoryIn, DirectoryProjection } from './projection';

/** Who and what a workspace has: people, groups, agents, tokens and settings. */
@Global()
@Module({ providers: [Directories], exports: [Directories] })
export class DirectoryModule {}
