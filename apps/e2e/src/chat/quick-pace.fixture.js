// Preloaded into a server under test, so that its notifiers' allowances fill as quickly as the fakes' do.
const { paceClock } = require('../../../../dist/libs/cards/src/delivery/pacer');

const speed = Number(process.env.PACE_SPEED);
const { nowMs, wait } = paceClock;
paceClock.nowMs = () => nowMs() * speed;
paceClock.wait = (ms, signal) => wait(ms / speed, signal);
