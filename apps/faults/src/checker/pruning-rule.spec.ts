import { check } from './check';
import { GATE, Story } from './evidence.fixture';

const pruned = (story) => story.logs('holdpoint.content.pruned.v1', { gateIds: [GATE] });
const rejected = () => new Story().decided('reject');
const gone = { result: 'failed', code: 'erased' };

it.each([
  ['a pruned gate that stays gone', pruned(rejected()).did('open', gone), undefined],
  ['one that comes back', pruned(rejected()).event('requested'), 'was opened again'],
  ['one that was open', pruned(new Story().decided('approve')), 'while it was approved'],
  ['one that is gone with no word', rejected().did('open', gone), 'the log does not say'],
])('the rule on pruning judges %s', async (_, story, words) => {
  expect((await check(story.evidence())).pruning).toEqual(words ? [expect.stringContaining(words)] : []);
});
