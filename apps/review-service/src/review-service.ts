import { Bus } from '@holdpoint/bus';
import { Logger, type ServiceDefinition } from '@holdpoint/service';
import { loadModel } from './models/load';
import { DESCRIPTION, RequestsController, ReviewController } from './review.controller';
import { Reviews } from './reviews';
import { ReviewSettings } from './settings';

const reviewsBy = (model: NonNullable<ReviewSettings['model']>) => ({
  provide: Reviews,
  inject: [Bus, Logger],
  useFactory: async (bus: Bus, logger: Logger) => new Reviews(await loadModel(model), bus, logger),
});

/** Asks a model about the calls that policy sends to review. It only advises: gate-service decides what follows. */
export const reviewService: ServiceDefinition<ReviewSettings> = {
  name: 'review-service',
  settings: ReviewSettings,
  module: ({ model, deadlineSeconds }) => ({
    module: class ReviewModule {},
    // With no model, gate-service sends no call to review, so there are no events to read.
    controllers: [ReviewController, ...(model ? [RequestsController] : [])],
    providers: [
      { provide: DESCRIPTION, useValue: { model: model?.name ?? null, deadlineSeconds } },
      ...(model ? [reviewsBy(model)] : []),
    ],
  }),
};
