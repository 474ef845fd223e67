import type { Socket } from 'node:net';
import { setTimeout } from 'node:timers';
import { endsIdle, isStartUp, message, MessageReader, renameStatement, typeOf, WELCOME } from './wire';

/** Query, Sync and Flush: after these a client waits for an answer. */
const ENDS_A_REQUEST = new Set(['Q', 'S', 'H']);
const IDLE_HOLDER_LIMIT_MS = 10_000;

interface Client {
  socket: Socket;
  requests: Buffer[];
  /** The session's name for each of its prepared statements. */
  statements: Map<string, string>;
}

/**
 * PGlite is a single session. This lends it to one connection at a time, for a statement or a whole transaction, as
 * PgBouncer does. pglite-socket takes turns by message instead, and so mixes up its clients' statements.
 */
export class SharedSession {
  /** In the order of their turns. */
  private readonly waiting = new Set<Client>();
  private readonly chores: (() => void)[] = [];
  private holder: Client | undefined;
  private idleHolder: NodeJS.Timeout | undefined;
  private isScheduled = false;
  private statementCount = 0;

  constructor(private readonly execute: (request: Buffer) => Buffer) {}

  accept(socket: Socket): void {
    const client: Client = { socket, requests: [], statements: new Map() };
    const reader = new MessageReader();
    const request: Buffer[] = [];
    let hasStarted = false;
    const take = (sent: Buffer) => {
      if (!hasStarted) {
        hasStarted = isStartUp(sent);
        // Before its start-up a client can only ask for encryption, or to cancel.
        socket.write(hasStarted ? WELCOME : 'N');
      } else if (typeOf(sent) === 'X') {
        socket.destroy();
      } else {
        request.push(renameStatement(sent, (name) => this.nameFor(client, name)));
        if (ENDS_A_REQUEST.has(typeOf(sent))) this.enqueue(client, Buffer.concat(request.splice(0)));
      }
    };
    socket.on('data', (chunk: Buffer) => {
      reader.add(chunk);
      try {
        for (let sent; (sent = reader.next(hasStarted));) take(sent);
      } catch {
        socket.destroy();
      }
    });
    socket.on('error', () => undefined).on('close', () => this.forget(client));
  }

  /** Runs `chore` when no transaction is open. */
  between(chore: () => void): void {
    this.chores.push(chore);
    this.schedule();
  }

  private nameFor({ statements }: Client, name: string): string {
    if (!statements.has(name)) statements.set(name, `s${++this.statementCount}`);
    return statements.get(name)!;
  }

  private enqueue(client: Client, request: Buffer): void {
    client.requests.push(request);
    this.waiting.add(client);
    this.schedule();
  }

  /** One turn for each round of the event loop, so that new connections are welcomed meanwhile. */
  private schedule(): void {
    if (this.isScheduled) return;
    this.isScheduled = true;
    setImmediate(() => {
      this.isScheduled = false;
      this.takeTurn();
    });
  }

  private takeTurn(): void {
    if (!this.holder) this.chores.splice(0).forEach((chore) => chore());
    const [first] = this.waiting;
    if (!first) return;
    const client = this.holder ?? first;
    const request = client.requests.shift();
    if (!request) {
      // A client that is frozen in a transaction would stop all the others for good.
      this.idleHolder ??= setTimeout(() => client.socket.destroy(), IDLE_HOLDER_LIMIT_MS);
      return;
    }
    this.waiting.delete(client);
    if (client.requests.length > 0) this.waiting.add(client);
    const answer = this.execute(request);
    client.socket.write(answer);
    this.handTo(endsIdle(answer) ? undefined : client);
  }

  private forget(client: Client): void {
    this.waiting.delete(client);
    if (this.holder === client) {
      // A Sync alone would commit what the client had flushed outside a transaction. After an error only a Sync is heard.
      const rollBack = message('Q', 'ROLLBACK\0');
      this.execute(Buffer.concat([rollBack, message('S'), rollBack]));
      this.handTo(undefined);
    }
    const closes = [...client.statements.values()].map((name) => message('C', `S${name}\0`));
    if (closes.length > 0) this.between(() => this.execute(Buffer.concat([...closes, message('S')])));
  }

  private handTo(holder: Client | undefined): void {
    clearTimeout(this.idleHolder);
    this.idleHolder = undefined;
    this.holder = holder;
    this.schedule();
  }
}
