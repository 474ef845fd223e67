export { FakeTelegram, fakeTelegram } from './fake-telegram';
