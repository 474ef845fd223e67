import { faint, good, line, strong } from '@holdpoint/console';
import { type GateOptions, listen, type ListenOptions, remoteAt, serveProxy } from '@holdpoint/mcp';
import type { Command } from 'commander';
import { CliError, connect, outputOf } from '../frame';

interface Options extends Omit<GateOptions, 'warn'>, Partial<Pick<ListenOptions, 'listen' | 'agent'>> {
  url?: string;
  headers?: string;
}

function misuse({ url, headers, listen, agent, name }: Options, words: string[]): string | undefined {
  if ((url === undefined) === (words.length === 0))
    return 'Name one server: --url URL, or -- and the command that starts it.';
  if (/^https?:\/\//i.test(words[0] ?? '')) return 'To reach a server at an address, put --url before it.';
  if (headers !== undefined && url === undefined) return '--headers is for a server at --url.';
  if (agent && !listen) return '--agent is for --listen. Otherwise HOLDPOINT_TOKEN says which agent asks.';
  // A client could call before the server has said its name, and so miss the rules that name it.
  if (listen && !name) return "--listen needs --name, the server's name in policy and on cards.";
  return undefined;
}

export async function runMcp(words: string[], cli: Command): Promise<void> {
  const [given, output] = [cli.opts<Options>(), outputOf(cli)];
  const why = misuse(given, words);
  if (why) throw new CliError('usage', why);
  const target = given.url === undefined ? words : remoteAt(given.url, given.headers);
  const holdpoint = await connect(cli, 'agentToken');
  const options = {
    ...given,
    warn: (text: string) => output.aside({ warning: text }, [line(`holdpoint: ${text}`)]),
  };
  if (!given.listen) process.exit(await serveProxy(holdpoint, target, options));

  await listen(holdpoint, target, {
    ...options,
    name: given.name!,
    listen: given.listen,
    onReady: (ready) =>
      output.result(ready, [
        line(good('Gating'), ` ${given.name} at `, strong(ready.url)),
        line(
          faint(
            `A client sends "Authorization: Bearer TOKEN", for an agent of workspace ${ready.workspace}.`,
          ),
        ),
      ]),
  });
  process.exit(0);
}
