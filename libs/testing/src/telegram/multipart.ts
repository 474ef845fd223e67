export type Files = Map<string, { name: string; bytes: Buffer }>;

const TEXT_FIELDS = ['chat_id', 'caption', 'photo', 'document'];

/** As grammY writes it, with file names unquoted, which Telegram takes and Node's own parser does not. */
export function readMultipart(
  raw: Buffer,
  contentType: string,
): { body: Record<string, unknown>; files: Files } {
  const body: Record<string, unknown> = {};
  const files: Files = new Map();
  for (const part of raw
    .toString('latin1')
    .split(`--${contentType.split('boundary=')[1]}`)
    .slice(1, -1)) {
    const start = part.indexOf('\r\n\r\n');
    const head = part.slice(0, start);
    const bytes = Buffer.from(part.slice(start + 4, -2), 'latin1');
    const [field = '', name] = [/\bname="([^"]+)"/.exec(head)?.[1], /filename="?([^"\r]+)/.exec(head)?.[1]];
    if (name) files.set(`attach://${field}`, { name, bytes });
    else body[field] = TEXT_FIELDS.includes(field) ? bytes.toString() : JSON.parse(bytes.toString());
  }
  return { body, files };
}
