import { ChatFailure, type Upload } from '@holdpoint/cards';
import { type Api, InputFile } from 'grammy';
import { fail, says } from './failures';
import { captionOf } from './render';

type Kind = 'photo' | 'document';
type Options = Parameters<Api['sendMediaGroup']>[2];

const BLANK_PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);

/** A screenshot of a whole page is often too tall for a photo, and then goes as a file. */
export async function upload(api: Api, chat: string, files: Upload[], options: Options): Promise<string[]> {
  if (files.every(({ type }) => type !== 'text/plain')) {
    try {
      return await sendAs('photo', api, chat, files, options).catch(fail);
    } catch (error) {
      if (!(error instanceof ChatFailure && error.kind === 'refused')) throw error;
    }
  }
  return sendAs('document', api, chat, files, options).catch(fail);
}

async function sendAs(
  kind: Kind,
  api: Api,
  chat: string,
  files: Upload[],
  options: Options,
): Promise<string[]> {
  const media = files.map(({ bytes, name, caption }) => ({
    media: new InputFile(bytes, name),
    ...captionOf(caption),
  }));
  const [only, second] = media;
  if (only && !second) {
    const { media: file, ...caption } = only;
    const sent = await api[kind === 'photo' ? 'sendPhoto' : 'sendDocument'](chat, file, {
      ...options,
      ...caption,
    });
    return [`${kind} ${sent.message_id}`];
  }
  const album =
    kind === 'photo'
      ? media.map((each) => ({ ...each, type: kind }))
      : media.map((each) => ({ ...each, type: kind }));
  return (await api.sendMediaGroup(chat, album, options)).map(({ message_id }) => `${kind} ${message_id}`);
}

/** A bot may delete its message for 48 hours only, but may replace its file for ever. */
export async function removeUpload(api: Api, chat: string, id: string): Promise<void> {
  const [type, message] = id.split(' ') as [Kind, string];
  try {
    await api.deleteMessage(chat, Number(message));
  } catch (error) {
    if (!says(error, "can't be deleted")) fail(error);
    const media = new InputFile(BLANK_PNG, 'erased.png');
    await api.editMessageMedia(chat, Number(message), { type, media, caption: 'Erased' }).catch(fail);
  }
}
