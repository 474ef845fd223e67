import type { Readable, Writable } from 'node:stream';
import type { Connection } from '../connection';
import { cancelledIdsIn } from '../messages';
import { screen, type ToolCall } from '../screen';
import type { LineServer } from './child';
import { linesOf, writeLine } from './lines';
import type { ServerName } from './server-name';

/** Carries lines between a client and a server, and turns tool calls aside to their gates. */
export class Proxy {
  constructor(
    private readonly connection: Connection,
    private readonly client: Writable,
    private readonly server: LineServer,
    private readonly name: ServerName,
    private readonly warn: (text: string) => void,
  ) {}

  async readClient(input: Readable): Promise<void> {
    for await (const bytes of linesOf(input)) {
      const line = bytes.toString();
      if (!line.trim()) continue;
      const screened = screen(line);
      if (screened.type === 'call') this.gate(screened.call);
      else if (screened.type === 'refused') {
        this.warn(`A message from the client was not passed on. ${screened.why}`);
        if (screened.reply) await writeLine(this.client, screened.reply);
      } else {
        this.name.fromClient(screened.value);
        // A cancellation is passed on like any message. A server ignores one for a request that it never saw.
        for (const id of cancelledIdsIn(screened.value)) this.connection.cancel(id);
        this.server.send(screened.line);
      }
    }
  }

  async readServer(): Promise<void> {
    for await (const line of this.server.lines)
      if (!this.name.fromServer(line)) await writeLine(this.client, this.connection.fromServer(line));
  }

  private gate(call: ToolCall): void {
    const toClient = (line: string) => void writeLine(this.client, line);
    this.connection.gate(call, {
      server: this.name.for(call.message),
      gone: new AbortController(),
      notify: toClient,
      answer: toClient,
      forward: () => this.server.send(call.line),
    });
  }
}
