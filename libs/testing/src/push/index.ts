export { type Device, FakePushService } from './fake-push-service';
