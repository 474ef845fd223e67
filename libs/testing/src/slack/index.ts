export { type FakeSlack, fakeSlack } from './fake-slack';
