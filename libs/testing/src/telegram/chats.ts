// The chats, and the methods that change them.
import type { InlineKeyboardMarkup, MessageEntity } from 'grammy/types';
import type { FakeMessage } from '../chat/fake-chat';
import { checkedButtons, checkedContent, liveIn } from './content';
import type { Files } from './multipart';
import { Refusal, Violation } from './refusal';

interface Media {
  type: 'photo' | 'document';
  media: string;
  caption?: string;
  caption_entities?: MessageEntity[];
}

export interface Call extends Partial<Omit<Media, 'media'>> {
  chat_id: string | number;
  message_id?: number;
  text?: string;
  entities?: MessageEntity[];
  parse_mode?: string;
  link_preview_options?: { is_disabled?: boolean };
  reply_markup?: Partial<InlineKeyboardMarkup>;
  photo?: string;
  document?: string;
  media?: Media | Media[];
}

const MOST_BYTES = { photo: 10e6, document: 50e6 };
const NOT_MODIFIED =
  'Bad Request: message is not modified: specified new message content and reply markup are the same';

export class Chat {
  readonly messages: FakeMessage[] = [];
  isBlocked = false;
  /** Its messages are more than 48 hours old. */
  isOld = false;
  private readonly peoples = new Set<number>();
  private readonly entities = new Map<string, string>();

  /** Private chats share `counter`, as they do on Telegram. */
  constructor(
    readonly id: string,
    private readonly counter: { last: number },
  ) {}

  get wire() {
    return { id: Number(this.id), type: this.id.startsWith('-') ? 'supergroup' : 'private' };
  }

  /** The id of a message from a person. */
  hear(): number {
    this.peoples.add(++this.counter.last);
    return this.counter.last;
  }

  wireOf({ id, text }: Pick<FakeMessage, 'id' | 'text'>) {
    return { message_id: Number(id), date: Math.floor(Date.now() / 1000), chat: this.wire, text };
  }

  sendMessage(call: Call) {
    const sent = this.post({ ...textOf(call), files: [] });
    this.entities.set(String(sent.message_id), JSON.stringify(call.entities));
    return sent;
  }

  editMessageText(call: Call) {
    const [message, content] = [this.editable(call), textOf(call)];
    if (message.files.length > 0) throw new Violation('there is no text in the message to edit');
    const entities = JSON.stringify(call.entities);
    const isSame = this.entities.get(message.id) === entities && message.text === content.text;
    if (isSame && JSON.stringify(message.buttons) === JSON.stringify(content.buttons))
      throw new Refusal(400, NOT_MODIFIED);
    this.entities.set(message.id, entities);
    return this.change(message, content);
  }

  editMessageReplyMarkup(call: Call) {
    const [message, buttons] = [this.editable(call), checkedButtons(call.reply_markup)];
    if (JSON.stringify(message.buttons) === JSON.stringify(buttons)) throw new Refusal(400, NOT_MODIFIED);
    return this.change(message, { buttons });
  }

  editMessageMedia(call: Call, files: Files) {
    return this.change(this.editable(call), mediaOf(call.media as Media, files));
  }

  sendPhoto(call: Call, files: Files) {
    return this.post(mediaOf({ ...call, type: 'photo', media: call.photo ?? '' }, files));
  }

  sendDocument(call: Call, files: Files) {
    return this.post(mediaOf({ ...call, type: 'document', media: call.document ?? '' }, files));
  }

  sendMediaGroup({ media }: Call, files: Files) {
    if (!Array.isArray(media) || media.length < 2 || media.length > 10)
      throw new Violation('an album has 2 to 10 items');
    return media.map((each) => mediaOf(each, files)).map((content) => this.post(content));
  }

  deleteMessage({ message_id }: Call) {
    const place = this.messages.findIndex(({ id }) => id === String(message_id));
    if (place < 0) throw new Refusal(400, 'Bad Request: message to delete not found');
    if (this.isOld) throw new Refusal(400, "Bad Request: message can't be deleted for everyone");
    this.messages.splice(place, 1);
    return true;
  }

  private post(content: Omit<FakeMessage, 'id' | 'chat' | 'edits'>) {
    const message = { ...content, id: String(++this.counter.last), chat: this.id, edits: 0 };
    this.messages.push(message);
    return this.wireOf(message);
  }

  private change(message: FakeMessage, content: Partial<FakeMessage>) {
    return this.wireOf(Object.assign(message, content, { edits: message.edits + 1 }));
  }

  private editable({ message_id = 0 }: Call): FakeMessage {
    if (this.peoples.has(message_id)) throw new Refusal(400, "Bad Request: message can't be edited");
    const message = this.messages.find(({ id }) => id === String(message_id));
    if (!message) throw new Refusal(400, 'Bad Request: message to edit not found');
    return message;
  }
}

function textOf({ text = '', entities, parse_mode, link_preview_options, reply_markup }: Call) {
  if (!text.trim()) throw new Violation('message text is empty');
  if (parse_mode) throw new Violation('this fake reads entities, and no parse mode');
  const live = liveIn(checkedContent(text, entities, 4096));
  const hasPreview = !link_preview_options?.is_disabled && live.some((word) => word.includes('.'));
  return { text, buttons: checkedButtons(reply_markup), live: hasPreview ? [...live, 'a preview'] : live };
}

function mediaOf({ type, media, caption = '', caption_entities }: Media, files: Files) {
  const file = files.get(media);
  if (!file?.bytes.length) throw new Violation('there is no file in the request');
  if (file.bytes.length > MOST_BYTES[type]) throw new Violation('file is too big');
  if (type === 'photo' && file.bytes.toString('latin1', 1, 4) === 'PNG') {
    const [width, height] = [file.bytes.readUInt32BE(16), file.bytes.readUInt32BE(20)];
    if (width + height > 10_000 || Math.max(width / height, height / width) > 20) {
      throw new Refusal(400, 'Bad Request: PHOTO_INVALID_DIMENSIONS');
    }
  }
  return {
    text: caption,
    buttons: [],
    files: [file],
    live: liveIn(checkedContent(caption, caption_entities, 1024)),
  };
}
