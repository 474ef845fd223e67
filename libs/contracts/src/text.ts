const UTF_16: Record<string, string> = { '255,254': 'utf-16le', '254,255': 'utf-16be' };

/** For a file that starts with these bytes: UTF-8, unless a byte order mark says UTF-16, as PowerShell's `>` does. */
export const decoderFor = (start: Uint8Array) => new TextDecoder(UTF_16[start.subarray(0, 2).join()]);

export const decodeText = (bytes: Uint8Array): string => decoderFor(bytes).decode(bytes);
