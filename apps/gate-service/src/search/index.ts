import { Module } from '@nestjs/common';
import { Indexer } from './indexer';
import { Search } from './search';

export { clearSearch, dropFromSearch, SEARCH_TABLES } from './table';
export { Search };

/** Finds gates and tasks by their masked text. */
@Module({ providers: [Indexer, Search], exports: [Search] })
export class SearchModule {}
