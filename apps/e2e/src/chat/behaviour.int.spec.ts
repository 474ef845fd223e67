// What all three notifiers do alike. The suites are called from one spec so that they share one stack.
import { cardsSuite } from './behaviour/cards.fixture';
import { sharedChats } from './behaviour/chats.fixture';
import { commandsSuite } from './behaviour/commands.fixture';
import { decidingSuite } from './behaviour/deciding.fixture';
import { delegationSuite } from './behaviour/delegation.fixture';
import { everywhereSuite } from './behaviour/everywhere.fixture';
import { faultsSuite } from './behaviour/faults.fixture';
import { heldSuite } from './behaviour/held.fixture';
import { kindsSuite } from './behaviour/kinds.fixture';
import { linkingSuite } from './behaviour/linking.fixture';
import { peopleSuite } from './behaviour/people.fixture';
import { timeSuite } from './behaviour/time.fixture';

const chats = sharedChats();

describe('linking', () => linkingSuite(chats));
describe('deciding', () => decidingSuite(chats));
describe('what is held', () => heldSuite(chats));
describe('as people come and go', () => peopleSuite(chats));
describe('each kind', () => kindsSuite(chats));
describe('delegation', () => delegationSuite(chats));
describe('what a card shows', () => cardsSuite(chats));
describe('time', () => timeSuite(chats));
describe('faults', () => faultsSuite(chats));
describe('commands', () => commandsSuite(chats));
describe('a gate with cards on all three', () => everywhereSuite(chats));
