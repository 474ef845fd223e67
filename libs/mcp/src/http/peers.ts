import { randomUUID } from 'node:crypto';
import { ApiError, ConfigurationError, Holdpoint } from '@holdpoint/client';
import { PATIENCE_MS } from '../asked';
import { Connection, type GateOptions } from '../connection';
import type { Link } from './link';
import { Peer } from './peer';
import { Refusal } from './refusal';

const SWEEP_EVERY_MS = 10_000;
const WITHOUT_SESSION = '';

interface PeerOptions extends GateOptions {
  name: string;
  /** Holdpoint's address. */
  url: string;
  workspace: string;
  /** If given, only these agents are served. */
  agent?: string[];
  maxSessions: number;
  link: (isSession: boolean) => Link;
}

/** Who may use the server, and what each token has open. Holdpoint is asked about a token at every request. */
export class Peers {
  private readonly byToken = new Map<string, Map<string, Peer>>();
  private readonly closing = new Set<Promise<void>>();
  private sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly options: PeerOptions) {
    this.sweepLater();
  }

  /** Gives the token. */
  async admit(authorization = ''): Promise<string> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    if (!token) throw new Refusal(401, 'Send a Holdpoint agent\'s token, as "Authorization: Bearer TOKEN".');
    let me;
    try {
      me = await this.clientOf(token).getMe();
    } catch (error) {
      if (error instanceof ConfigurationError || (error instanceof ApiError && error.status === 401))
        throw new Refusal(401, "Holdpoint does not know this token. Send an agent's.");
      throw new Refusal(503, `The token cannot be checked, so nothing was run. ${(error as Error).message}`);
    }
    const { workspace, agent } = this.options;
    if (me.type !== 'agent')
      throw new Refusal(403, "This token is a person's. Make one with `holdpoint agents add NAME`.");
    // Another workspace's admin could give an agent any policy.
    if (me.workspace !== workspace || (agent && !agent.includes(me.name)))
      throw new Refusal(403, `Agent ${me.name} of workspace ${me.workspace} is not served here.`);
    return token;
  }

  withoutSession(token: string): Peer {
    return this.byToken.get(token)?.get(WITHOUT_SESSION) ?? this.add(token, undefined);
  }

  /** Most clients leave without a word, so at the limit the session that has been idle the longest makes room. */
  newSession(token: string): Peer {
    const sessions = [...(this.byToken.get(token)?.values() ?? [])].filter(({ sessionId }) => sessionId);
    if (sessions.length >= this.options.maxSessions) {
      const oldest = sessions.reduce((a, b) => (b.idleSinceMs < a.idleSinceMs ? b : a));
      if (oldest.idleSinceMs === Infinity)
        throw new Refusal(429, `This token has ${sessions.length} sessions in use. End one first.`);
      void this.end(token, oldest);
    }
    return this.add(token, randomUUID());
  }

  session(token: string, id: string): Peer {
    const peer = this.byToken.get(token)?.get(id);
    if (!peer) throw new Refusal(404, 'This token has no such session. Start a new one.');
    return peer;
  }

  async end(token: string, peer: Peer): Promise<void> {
    const [peers, key] = [this.byToken.get(token), peer.sessionId ?? WITHOUT_SESSION];
    if (peers?.get(key) !== peer) return;
    peers.delete(key);
    if (peers.size === 0) this.byToken.delete(token);
    const closing = peer.close();
    this.closing.add(closing);
    await closing.finally(() => this.closing.delete(closing));
  }

  async close(): Promise<void> {
    clearTimeout(this.sweeper);
    for (const [token, peers] of this.byToken) for (const peer of peers.values()) void this.end(token, peer);
    await Promise.all(this.closing);
  }

  private add(token: string, sessionId: string | undefined): Peer {
    const connection = new Connection(this.clientOf(token), this.options);
    const peer = new Peer(connection, this.options.link(Boolean(sessionId)), this.options.name, sessionId);
    peer.onEnded = () => void this.end(token, peer);
    const peers = this.byToken.get(token) ?? new Map<string, Peer>();
    this.byToken.set(token, peers.set(sessionId ?? WITHOUT_SESSION, peer));
    return peer;
  }

  private clientOf(token: string): Holdpoint {
    return new Holdpoint({ url: this.options.url, token, headers: { 'holdpoint-surface': 'cli' } });
  }

  private sweepLater(): void {
    this.sweeper = setTimeout(() => void this.sweep().then(() => this.sweepLater()), SWEEP_EVERY_MS).unref();
  }

  /** An open stream makes no request, so it would outlast its token. */
  private async sweep(): Promise<void> {
    for (const [token, peers] of this.byToken) {
      const isRevoked = await this.admit(`Bearer ${token}`).then(
        () => false,
        ({ status }: Refusal) => status !== 503,
      );
      for (const peer of peers.values())
        if (isRevoked || performance.now() - peer.idleSinceMs > PATIENCE_MS) void this.end(token, peer);
    }
  }
}
