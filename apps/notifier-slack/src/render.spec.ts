import { checkRandomAsks, sampleCards } from '@holdpoint/testing/chat';
import { render } from './render';
import { useSlack } from './slack.fixture';

const slack = useSlack();
const MARKS = { bold: '*', italic: '_', code: '`' };

function inlineAsRead({ type, text, style = {} }) {
  const mark = MARKS[Object.keys(style)[0]] ?? '';
  return type === 'link' ? `<${text}>` : `${mark}${text}${mark}`;
}

/** The styles written as Markdown. */
function blockAsRead({ type, elements }) {
  if (type === 'actions') return elements.map(({ text }) => `[ ${text.text} ]`).join(' ');
  const [paragraph] = elements;
  const text = paragraph.elements.map(inlineAsRead).join('');
  if (paragraph.type === 'rich_text_quote') return text.replace(/^/gm, '> ');
  return paragraph.type === 'rich_text_preformatted' ? `\`\`\`\n${text}\n\`\`\`` : text;
}

it('renders random asks so that Slack takes each card, and its settled form', async () => {
  const { platform, fake } = await slack();
  await checkRandomAsks(platform, fake);
});

it('renders each kind of card as it was reviewed', async () => {
  const { platform } = await slack();
  for (const [name, card] of Object.entries(sampleCards(platform))) {
    const { text, blocks } = render(card);
    expect([`(push) ${text}`, ...blocks.map(blockAsRead)].join('\n')).toMatchSnapshot(name);
  }
});

it('renders each kind of card as plain text that Slack takes', async () => {
  const { platform, fake, post } = await slack();
  for (const card of Object.values(sampleCards(platform))) {
    const { live, buttons } = await post({ chat: fake.addChannel() }, { ...card, isPlain: true });
    expect([live, buttons.length]).toEqual([[], card.buttons.flat().length]);
  }
});
