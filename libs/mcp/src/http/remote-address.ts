// No message here quotes a header or more of the URL than its origin, since either may hold a secret.
import { readFileSync } from 'node:fs';
import { CliError } from '@holdpoint/contracts/cli-error';
import { decodeText } from '@holdpoint/contracts/text';
import type { Headers } from './link';

const RESERVED =
  /^(mcp-.*|content-.*|accept(-encoding)?|connection|keep-alive|transfer-encoding|upgrade|expect)$/;

/** A Streamable HTTP server, with its credentials. */
export interface Remote {
  url: URL;
  headers: Headers;
}

export function remoteAt(address: string, headersFile: string | undefined, env = process.env): Remote {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw new CliError('usage', '--url takes an http or https URL, such as https://example.com/mcp.');
  if (url.username || url.password)
    throw new CliError(
      'usage',
      '--url takes no user or password. Put an Authorization line in --headers FILE.',
    );
  const headers =
    headersFile === undefined
      ? headersIn(env.HOLDPOINT_MCP_HEADERS ?? '', 'HOLDPOINT_MCP_HEADERS')
      : headersIn(read(headersFile), headersFile);
  return { url, headers };
}

function read(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const remedy = 'It takes the path of a file with lines such as "Authorization: Bearer TOKEN"';
    throw new CliError('configuration', `The file of --headers cannot be read (${code}). ${remedy}.`);
  }
}

function headersIn(text: string, source: string): Headers {
  const headers = new Map<string, string>();
  text.split(/\r\n?|\n/).forEach((row, index) => {
    const fault = (why: string) => new CliError('configuration', `Line ${index + 1} of ${source} ${why}.`);
    if (/^\s*(#|$)/.test(row)) return;
    const [, typed, value] = /^([\w-]+)\s*:\s*([!-~][ -~]*)$/.exec(row.trim()) ?? [];
    const name = typed?.toLowerCase();
    if (!name || !value) throw fault('is no header. Write it in ASCII, as "Authorization: Bearer TOKEN"');
    if (RESERVED.test(name)) throw fault('names a header that the proxy sets itself. Remove it');
    if (headers.has(name)) throw fault('repeats a header. Keep one of the two');
    headers.set(name, value);
  });
  return Object.fromEntries(headers);
}
