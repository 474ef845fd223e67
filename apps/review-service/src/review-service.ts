import { Bus } from '@holdpoint/bus';
import { Logger, type ServiceDefinition } from '@holdpoint/service';
import { loadModel } from './models/load';
import { DESCRIPTION, ReviewController } from './review.controller';
import { Reviews } from './reviews';
import { ReviewSettings } from './settings';

/** Asks a model about the calls that policy sends to review. It only advises: gate-service decides what follows. */
export const reviewService: ServiceDefinition<ReviewSettings> = {
  name: 'review-service',
  settings: ReviewSettings,
  module: ({ model, deadlineSeconds }) => ({
    module: class ReviewModule {},
    controllers: [ReviewController],
    providers: [
      { provide: DESCRIPTION, useValue: { model: model?.name ?? null, deadlineSeconds } },
      {
        provide: Reviews,
        inject: [Bus, Logger],
        useFactory: async (bus: Bus, logger: Logger) =>
          new Reviews(model && (await loadModel(model)), bus, logger),
      },
    ],
  }),
};
