import { Global, Module } from '@nestjs/common';
import { Capacity } from './capacity';

export { credentialOf } from './admission';
export { Capacity, type Share } from './capacity';
export { bodyTooLarge, problemOf } from './problems';
export { type Answered, type Call, Input, Route } from './route';
export { http } from './server';

/** Takes a request from the route table to its handler. */
@Global()
@Module({ providers: [Capacity], exports: [Capacity] })
export class HttpModule {}
