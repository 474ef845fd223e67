import { Controller, Module, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Call, Input, Route } from '../http';
import { Feed } from './feed';

@Controller()
class FeedController {
  constructor(private readonly feed: Feed) {}

  @Route('followEvents')
  follow(@Input() call: Call<'followEvents'>, @Res() reply: FastifyReply): Promise<void> {
    return this.feed.follow(call, reply);
  }
}

@Module({ controllers: [FeedController], providers: [Feed] })
export class FeedModule {}
