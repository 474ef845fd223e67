import {
  execute,
  firstWord,
  isCommand,
  type Line as ConsoleLine,
  parseLine,
  requestOf,
  resolveGate,
  shortId,
  textOf,
} from '@holdpoint/console';
import type { Gate } from '@holdpoint/contracts';
import { dataOf } from '../card/actions';
import { rowsOf } from '../card/buttons';
import { paginate } from '../card/fit';
import type { Block, Button, Card } from '../card/model';
import { plainCard } from '../card/notices';
import { brief, faint, fromConsole, mono, paragraph, strong, words } from '../card/text';
import type { ChatContext } from '../context';
import type { Feedback, Said } from '../platform';
import { gateIdOf } from '../store/posts';
import { notice, refusal } from './feedback';
import { BOT_COMMANDS } from './bot-commands';
import { GateInChat } from './gate-in-chat';
import { showPrivately } from './taps';

const MOST_PAGES = 4;
const MOST_OPEN_BUTTONS = 10;

/** Text such as "/tmp/cache is full" is no command, and may be a reply. Telegram's menu has `_` where we have `-`. */
export function commandIn(text: string): { name: string; rest: string } | undefined {
  const [word, rest] = firstWord(text);
  const name = word.slice(1).toLowerCase().replaceAll('_', '-');
  const isKnown = isCommand(name) || ['start', 'link', 'unlink', 'help'].includes(name);
  return word.startsWith('/') && isKnown ? { name, rest } : undefined;
}

export async function onCommand(
  context: ChatContext,
  said: Said,
  name: string,
  rest: string,
): Promise<Feedback | Card[]> {
  const { gates, platform } = context;
  const { account } = said;
  if (name === 'help' || (name === 'start' && !rest)) return [help(said)];
  if (name === 'start' || name === 'link') return link(context, said, rest);
  if (name === 'unlink') {
    const { wasLinked } = await gates.unlink(account);
    return notice(
      wasLinked
        ? 'Unlinked. This account gets no new cards, and decides nothing.'
        : 'This account was not linked.',
    );
  }

  const client = gates.clientOf(account);
  const command = parseLine(`${name} ${rest}`);
  switch (command.name) {
    case 'follow':
      return notice('Cards are the live feed here. In a terminal, run "holdpoint follow".');
    case 'show': {
      const answer = await showPrivately(context, account, (await resolveGate(client, command.gate)).id);
      return said.isPrivate ? { ...answer, kind: 'done' } : answer;
    }
    case 'approve':
    case 'reject': {
      const named = await resolveGate(client, command.gate);
      const above = said.replyTo && (await context.posts.at(said.chat, said.replyTo));
      const aboveId = above ? gateIdOf(above) : undefined;
      if (aboveId && aboveId !== named.id) {
        const gates = `gate ${shortId(named.id)}, but replies to gate ${shortId(aboveId)}`;
        return refusal(`Nothing changed. That names ${gates}. Send it by itself, not as a reply.`);
      }
      const gate = await GateInChat.open(context, account, named.id, said.chat);
      // A second id is no note, unless `--` says so.
      if (command.note && !/\s--\s/.test(rest))
        await gate.holdIfAstray(`${command.name === 'approve' ? 'yes' : 'reject'} ${command.note}`);
      const answer = await gate.decide(requestOf(command, named));
      // There may be no card here to show it.
      return answer.kind === 'done' ? notice(answer.text) : answer;
    }
    default: {
      const { data, lines } = await execute(client, command);
      const listed = command.name === 'approvals' ? (data as { items: Gate[] }).items : [];
      const isAligned = command.name === 'tasks' || command.name === 'why';
      return pagesOf(
        isAligned ? [{ type: 'code', text: lines.map(textOf).join('\n') }] : prose(lines),
        listed,
        (card) => platform.fits(card),
      );
    }
  }
}

async function link(
  { gates, platform }: ChatContext,
  { account, chat, isPrivate }: Said,
  code: string,
): Promise<Feedback> {
  if (!code) return refusal('The code is missing. Run "holdpoint link" to get one, and send /link CODE.');
  const linked = await gates.link(account, isPrivate ? chat : await platform.privateChat(account.id), code);
  return notice(
    `Linked to ${linked.link.person} in workspace ${linked.workspace}. Your cards will come to our private chat.`,
  );
}

/** A line too long for any page is shown as a quote, which can be split. */
const prose = (lines: ConsoleLine[]): Block[] =>
  lines.some((line) => textOf(line).length > 600)
    ? [{ type: 'quote', text: lines.map(textOf).join('\n') }]
    : paragraph(...lines.map(fromConsole));

function pagesOf(blocks: Block[], listed: Gate[], fits: (card: Card) => boolean): Card[] {
  const open = listed.slice(0, MOST_OPEN_BUTTONS).reverse();
  const buttons = rowsOf(
    open.map(({ id }): Button => ({ label: `Open ${shortId(id)}`, data: dataOf('open', id) })),
    30,
  );
  const more = paragraph(words(faint('✂ Cut. The CLI and the web show the rest.')));
  const cardOf = (page: Block[], isLast: boolean, isCut: boolean): Card => ({
    summary: 'Holdpoint',
    tone: 'neutral',
    blocks: isLast && isCut ? [...page, ...more] : page,
    buttons: isLast ? buttons : [],
  });
  const { pages, isWhole } = paginate(blocks, (page) => fits(cardOf(page, true, true)), MOST_PAGES);
  return pages.map((page, index) => cardOf(page, index === pages.length - 1, !isWhole));
}

const help = ({ chat, isPrivate }: Said): Card =>
  plainCard(
    words(strong('Holdpoint'), ' asks you here before an agent acts.'),
    words('To link this account, run ', mono('holdpoint link'), ' and send me its code.'),
    words(
      'Tap a button on a card, or reply to the card: "yes" approves, and other text says what to do instead.',
    ),
    ...BOT_COMMANDS.map(({ name, hint, description }) =>
      words(mono(`/${name}${hint ? ` ${hint}` : ''}`), faint(` ${description}`)),
    ),
    !isPrivate && words('To make that chat a team channel, use its id: ', mono(chat)),
  );

export const cardOfFeedback = ({ text }: Feedback): Card => plainCard(words(brief(text, 600)));
