// The Web API's methods. Each takes a call's form fields, and returns its answer or throws a Refusal.
import { z } from 'zod';
import type { CallKind } from '../chat';
import { parse, parseBlocks, parseModal, storedLength } from './block-kit';
import type { Content } from './display';
import { Refusal, violation } from './refusal';
import { BOT, HISTORY_SCOPE, type Message, TEAM, type Workspace } from './workspace';

export type Fields = Partial<Record<string, string>>;

interface Method {
  kind?: CallKind;
  scope?: string;
  run(fields: Fields, workspace: Workspace, origin: string): object;
}

const TRIGGER_LIFE_MS = 3000;
/** What an app outside the Marketplace may get, whatever it asks for. */
const PAGE_SIZE = 15;
const Metadata = z.strictObject({
  event_type: z.string().regex(/^\w{1,255}$/),
  event_payload: z.record(z.string(), z.unknown()),
});
const SharedFiles = z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1);

export const METHODS: Partial<Record<string, Method>> = {
  'auth.test': {
    run: () => ({ team: 'Fake', team_id: TEAM, user: BOT.name, user_id: BOT.user, bot_id: BOT.id }),
  },

  'conversations.open': {
    scope: 'im:write',
    run({ users = '' }, workspace) {
      const user = workspace.users.get(users);
      if (!user) throw new Refusal('user_not_found');
      return { channel: { id: user.chat } };
    },
  },

  'chat.postMessage': {
    kind: 'send',
    scope: 'chat:write',
    run(fields, workspace) {
      const { ts, chat } = workspace.post({
        ...contentOf(fields, 40_000),
        chat: workspace.conversation(fields.channel).id,
        thread: fields.thread_ts,
        isBroadcast: fields.thread_ts !== undefined && fields.reply_broadcast === 'true',
        metadata: fields.metadata && parse(Metadata, fields.metadata, 'invalid_metadata_format'),
      });
      return { channel: chat, ts };
    },
  },

  'chat.postEphemeral': {
    scope: 'chat:write',
    run(fields, workspace) {
      const chat = workspace.conversation(fields.channel).id;
      if (!workspace.users.has(fields.user ?? '')) throw new Refusal('user_not_in_channel');
      const content = { ...contentOf(fields, 40_000), unfurls: false };
      const { ts } = workspace.post({ ...content, chat, thread: fields.thread_ts, onlyFor: fields.user });
      return { message_ts: ts };
    },
  },

  'chat.update': {
    kind: 'edit',
    scope: 'chat:write',
    run(fields, workspace) {
      const message = workspace.conversation(fields.channel).messages.find(({ ts }) => ts === fields.ts);
      if (!message) throw new Refusal('message_not_found');
      if (!fields.text || !fields.blocks)
        throw violation('invalid_arguments', 'what an update keeps without text or blocks is not defined');
      const content = contentOf(fields, 4000);
      const isRich = ({ type }: { type: string }) => type === 'rich_text';
      if (message.blocks.length > 0 && message.blocks.every(isRich) && !content.blocks.some(isRich))
        throw new Refusal('block_mismatch');
      const oldIds = message.blocks.map((block) => block.block_id);
      if (content.blocks.some(({ block_id: id }) => id && oldIds.includes(id)))
        throw violation('invalid_blocks', 'an update must have fresh block_id values');
      Object.assign(message, content, { unfurls: message.unfurls, edits: message.edits + 1 });
      return { channel: message.chat, ts: message.ts };
    },
  },

  'conversations.history': {
    run: (fields, workspace) =>
      page(
        historyOf(fields, workspace)
          .filter((each) => !each.thread || each.isBroadcast)
          .reverse(),
        fields,
      ),
  },

  'conversations.replies': {
    run(fields, workspace) {
      const thread = historyOf(fields, workspace).filter((each) => (each.thread ?? each.ts) === fields.ts);
      if (thread.length === 0) throw new Refusal('thread_not_found');
      return page(thread, fields);
    },
  },

  'views.open': {
    run({ trigger_id: id = '', view = '' }, workspace) {
      const modal = parseModal(view);
      const trigger = workspace.triggers.get(id);
      if (!trigger) throw violation('invalid_trigger_id', 'no tap had this trigger_id');
      if (trigger.uses++ > 0) throw violation('exchanged_trigger_id', 'a trigger_id was used twice');
      if (performance.now() - trigger.issuedAtMs > TRIGGER_LIFE_MS) throw new Refusal('expired_trigger_id');
      workspace.modals.set(trigger.user, modal);
      return { view: { id: workspace.newId('V') } };
    },
  },

  'files.getUploadURLExternal': {
    scope: 'files:write',
    run({ filename: name, length }, workspace, origin) {
      if (!name || !(Number(length) > 0)) throw violation('invalid_arguments', 'no filename or no length');
      const id = workspace.newId('F');
      workspace.files.set(id, { id, name, length: Number(length) });
      return { file_id: id, upload_url: `${origin}/upload/${id}` };
    },
  },

  'files.completeUploadExternal': {
    kind: 'upload',
    scope: 'files:write',
    run(fields, workspace) {
      const chat = workspace.conversation(fields.channel_id).id;
      const files = parse(SharedFiles, fields.files ?? '', 'invalid_arguments').map(({ id, title }) => {
        const file = workspace.files.get(id);
        if (!file?.bytes || file.isShared) throw violation('file_not_found', 'not uploaded, or shared twice');
        return Object.assign(file, { title, isShared: true });
      });
      const comment = { text: fields.initial_comment ?? '', blocks: [], isParsed: true, unfurls: true };
      workspace.post({ ...comment, chat, thread: fields.thread_ts, files });
      return { files: files.map(({ id, title }) => ({ id, title })) };
    },
  },

  'files.delete': {
    scope: 'files:write',
    run({ file = '' }, workspace) {
      if (!workspace.files.delete(file)) throw new Refusal('file_not_found');
      for (const conversation of workspace.conversations.values()) {
        for (const message of conversation.messages)
          message.files = message.files.filter(({ id }) => id !== file);
        conversation.messages = conversation.messages.filter((each) => each.text || each.files.length > 0);
      }
      return {};
    },
  },
};

export function contentOf(fields: Fields, longestText: number): Content {
  const { text = '', blocks = '[]' } = fields;
  const content = {
    text,
    blocks: parseBlocks(blocks),
    isParsed: fields.parse !== 'none' || fields.link_names === 'true',
    unfurls: fields.unfurl_links !== 'false' || fields.unfurl_media !== 'false',
  };
  if (!text) throw violation('no_text', 'without text a push is empty');
  if (storedLength(text) > longestText) throw violation('msg_too_long', 'the text is too long');
  return content;
}

function historyOf(fields: Fields, workspace: Workspace): Message[] {
  const { type, messages } = workspace.conversation(fields.channel);
  workspace.need(HISTORY_SCOPE[type]);
  return messages;
}

function page(messages: Message[], fields: Fields): object {
  const recent = messages.filter(({ ts }) => Number(ts) > Number(fields.oldest ?? 0));
  const start = Number(fields.cursor ?? 0);
  const end = start + Math.min(Number(fields.limit ?? PAGE_SIZE), PAGE_SIZE);
  return {
    messages: recent.slice(start, end).map((message) => ({
      ...payloadOf(message),
      metadata: fields.include_all_metadata === 'true' ? message.metadata : undefined,
    })),
    has_more: end < recent.length,
    response_metadata: { next_cursor: end < recent.length ? String(end) : '' },
  };
}

/** One of the bot's messages, as Slack reports it. */
export const payloadOf = ({ ts, text, blocks, thread, isBroadcast }: Message): object => ({
  type: 'message',
  subtype: isBroadcast ? 'thread_broadcast' : undefined,
  user: BOT.user,
  bot_id: BOT.id,
  ts,
  thread_ts: thread,
  text,
  blocks,
});
