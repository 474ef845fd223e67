export { reviewService } from './review-service';
