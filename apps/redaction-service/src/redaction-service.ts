import type { ServiceDefinition } from '@holdpoint/service';
import { Module } from '@nestjs/common';
import { z } from 'zod';
import { JobRunner } from './job-runner';
import { RedactionController } from './redaction.controller';

@Module({ controllers: [RedactionController], providers: [JobRunner] })
class RedactionModule {}

/** Takes raw text and returns its masked form and its risk. It keeps nothing, so any number may run. */
export const redactionService: ServiceDefinition = {
  name: 'redaction-service',
  settings: z.object({}),
  module: () => ({ module: RedactionModule }),
};
