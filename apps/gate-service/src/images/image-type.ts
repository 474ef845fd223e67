import type { Image } from '@holdpoint/contracts';

/** By the file's own first and last bytes, whatever its sender calls it. */
export function imageTypeOf(bytes: Buffer): Image['type'] | undefined {
  const has = (at: number, text: string) => bytes.toString('latin1', at, at + text.length) === text;
  if (has(0, '\x89PNG\r\n\x1a\n') && has(12, 'IHDR') && bytes.includes('IEND', 33)) return 'image/png';
  if (has(0, '\xff\xd8\xff') && bytes.includes('\xff\xd9', 3, 'latin1')) return 'image/jpeg';
  if (has(0, 'RIFF') && has(8, 'WEBPVP8') && bytes.readUInt32LE(4) + 8 <= bytes.length) return 'image/webp';
  return undefined;
}
