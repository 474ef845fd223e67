import { canonicalJson, type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { MAX_TIMER_MS, ServerError } from '../gated-calls';
import { at, isResponse, metaKey, ownRequest, revisionOf, textAt, tryReading } from '../messages';

/** Learns what a server calls itself. A call waits for that, or the rules that name the server would miss it. */
export class ServerName {
  private asked?: { key: string; isOurs: boolean; answered: Promise<string>; end: (message: Json) => void };

  constructor(
    private name: string | undefined,
    private readonly fallback: string,
    private readonly waitSeconds: number,
    private readonly send: (line: string) => void,
  ) {}

  /** It is fixed by the first call, so that a retry still finds its gate. */
  for(call: JsonObject): string | Promise<string> {
    // Since 2026-07-28 a call may be the first thing that this process hears.
    if (!this.name && !this.asked && revisionOf(call)) {
      const discover = ownRequest('server/discover', call);
      this.expect(discover.id, true);
      this.send(writeJson(discover));
    }
    if (this.name || !this.asked) return (this.name ??= this.fallback);

    const { answered } = this.asked;
    const name = new Promise<string>((resolve, reject) => {
      const late = () => reject(new Error('The server has not yet said its name. Call the tool again.'));
      const timer = setTimeout(late, Math.min(this.waitSeconds * 1000, MAX_TIMER_MS));
      answered.then(resolve, reject).finally(() => clearTimeout(timer));
    });
    name.catch(() => undefined);
    return name;
  }

  fromClient(message: Json): void {
    if (!this.name && !this.asked && at(message, 'method') === 'initialize') this.expect(at(message, 'id'));
  }

  /** True for the answer to a request of our own, which the client must not get. */
  fromServer(line: Buffer | string): boolean {
    const { asked } = this;
    const message = asked && tryReading(line);
    if (!asked || !isResponse(message) || canonicalJson(message.id) !== asked.key) return false;
    this.asked = undefined;
    asked.end(message);
    return asked.isOurs;
  }

  private expect(id: Json = null, isOurs = false): void {
    let end!: (message: Json) => void;
    const answered = new Promise<string>((resolve, reject) => {
      end = (message) => {
        const [result, error] = [at(message, 'result'), at(message, 'error')];
        if (error !== undefined) return reject(new ServerError(error));
        const info = at(result, '_meta', metaKey('serverInfo')) ?? at(result, 'serverInfo');
        resolve((this.name = textAt(info, 'name') || this.fallback));
      };
    });
    answered.catch(() => undefined);
    this.asked = { key: canonicalJson(id), isOurs, answered, end };
  }
}
