// Runs inside opencode, and hands each event to the hook. So the token never enters opencode's process.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { JsonObject } from '@holdpoint/contracts/json';
import type { PluginAnswer, PluginCall, PluginEvent } from './events';
import type { BusEvent, Host, Part, PermissionAsked, Result, Use } from './host';

function runHook(command: string, event: PluginEvent, signal?: AbortSignal): Promise<PluginAnswer> {
  return new Promise((resolve) => {
    const hook = execFile('/bin/sh', ['-c', `exec ${command}`], { signal }, (error, stdout, stderr) => {
      try {
        resolve(error ? { notice: stderr.trim() } : (JSON.parse(stdout) as PluginAnswer));
      } catch {
        resolve({});
      }
    });
    hook.stdin?.on('error', () => undefined).end(JSON.stringify(event));
  });
}

/** A call's id is the model's, and some give the same one again, in a later turn or in a subagent. */
const keyOf = (session: string, call = '') => `${session} ${call}`;

export function pluginFor(host: Host, command: string) {
  const plugin = new Plugin(host, command);
  return {
    config: (config: { mcp?: object }) => void (plugin.servers = Object.keys(config.mcp ?? {})),
    'tool.execute.before': (use: Use, { args }: { args: JsonObject }) => plugin.before(use, args),
    'tool.execute.after': (use: Use, result: Result = {}) => plugin.after(use, result),
    'chat.message': ({ sessionID }: Use, { parts }: { parts: Part[] }) => plugin.prompted(sessionID, parts),
    event: ({ event }: { event: BusEvent }) => plugin.heard(event).catch(() => undefined),
    dispose: () => plugin.end(),
  };
}

class Plugin {
  servers: string[] = [];
  /** For each session, the one at the top of its subagents, which is the task. */
  private readonly tasks = new Map<string, string>();
  /** The calls that were let through and have not ended, by `keyOf`. One call may raise several dialogs. */
  private readonly running = new Map<string, { call: PluginCall; isApproved?: boolean }>();
  /** The hooks that wait for a person, by the id of their call or their dialog. */
  private readonly waits = new Map<string, { session: string; call: PluginCall; end: AbortController }>();
  /** For each task, what the model is still to be told: a tool that throws has no output to add to. */
  private readonly untold = new Map<string, string>();

  constructor(
    private readonly host: Host,
    private readonly command: string,
  ) {}

  async before({ tool, sessionID, callID }: Use, args: JsonObject): Promise<void> {
    const { servers, host } = this;
    const [sessionId, callId] = [await this.taskOf(sessionID), randomUUID()];
    const call = {
      event: 'call',
      sessionId,
      callId,
      directory: host.directory,
      tool,
      args,
      servers,
    } as const;
    const { decision, text } = await this.wait(callId, sessionID, call);
    if (decision !== 'allow')
      throw new Error(text || "Holdpoint's hook gave no answer, so the call was not run. Tell the user.");
    this.running.set(keyOf(sessionID, callID), { call });
  }

  async after({ sessionID, callID }: Use, result: Result): Promise<void> {
    const exit = result.metadata?.exit;
    const error = exit ? `Exit code ${exit}` : result.isError ? 'The tool gave an error.' : undefined;
    const text = this.takeUntold(await this.report(keyOf(sessionID, callID), error));
    if (text && result.content) result.content.push({ type: 'text', text });
    else if (text) result.output = `${result.output ?? ''}\n\n${text}`;
  }

  async prompted(sessionId: string, parts: Part[]): Promise<void> {
    // A subagent's prompt is the model's own, and a synthetic one is opencode's.
    const typed = parts.find(({ type, synthetic }) => type === 'text' && !synthetic);
    if (!typed?.text || (await this.taskOf(sessionId)) !== sessionId) return;
    this.keep(sessionId, await this.send({ event: 'prompt', sessionId, text: typed.text }));
    typed.text = [typed.text, this.takeUntold(sessionId)].filter(Boolean).join('\n\n');
  }

  async heard({ type, properties }: BusEvent): Promise<void> {
    if (type === 'permission.asked') await this.asked(properties);
    if (type === 'permission.replied')
      await this.replied(properties.requestID, properties.reply !== 'reject');
    if (type === 'message.part.updated') {
      const { state, sessionID, callID } = properties.part;
      if (state?.status === 'error')
        await this.report(keyOf(sessionID, callID), state.error || 'The tool failed.');
    }
    // After Esc, a card must not stay open for a call that nothing waits for.
    if (type === 'session.idle')
      for (const { session, end } of this.waits.values()) if (session === properties.sessionID) end.abort();
  }

  async end(): Promise<void> {
    for (const { end } of this.waits.values()) end.abort();
    await Promise.all(
      [...new Set(this.tasks.values())].map((sessionId) => this.send({ event: 'end', sessionId })),
    );
  }

  private async asked({ id, sessionID, tool }: PermissionAsked): Promise<void> {
    const running = tool && this.running.get(keyOf(sessionID, tool.callID));
    if (!running) return;
    if (!running.isApproved) {
      const answer = await this.wait(id, sessionID, { ...running.call, event: 'dialog' });
      if (!answer.decision) return;
      running.isApproved = answer.decision === 'allow';
      this.keep(running.call.sessionId, answer);
    }
    await this.host.client.postSessionIdPermissionsPermissionId({
      path: { id: sessionID, permissionID: id },
      body: { response: running.isApproved ? 'once' : 'reject' },
    });
  }

  /** Our own reply finds no wait any more, so this one is the terminal's. */
  private async replied(id: string, isYes: boolean): Promise<void> {
    const wait = this.waits.get(id);
    if (!wait) return;
    this.waits.delete(id);
    await this.send({ event: 'answer', sessionId: wait.call.sessionId, callId: wait.call.callId, isYes });
    wait.end.abort();
  }

  private async wait(id: string, session: string, call: PluginCall): Promise<PluginAnswer> {
    const end = new AbortController();
    this.waits.set(id, { session, call, end });
    const answer = await this.send(call, end.signal).finally(() => this.waits.delete(id));
    if (answer.decision === 'stop')
      this.host.client.session.abort({ path: { id: call.sessionId } }).catch(() => undefined);
    return answer;
  }

  /** Returns the call's task. */
  private async report(key: string, error?: string): Promise<string | undefined> {
    const running = this.running.get(key);
    if (!running) return undefined;
    this.running.delete(key);
    const { sessionId, callId } = running.call;
    this.keep(sessionId, await this.send({ event: 'result', sessionId, callId, error }));
    return sessionId;
  }

  private keep(task: string, { text }: PluginAnswer): void {
    if (text) this.untold.set(task, [this.untold.get(task), text].filter(Boolean).join('\n\n'));
  }

  private takeUntold(task = ''): string | undefined {
    const text = this.untold.get(task);
    this.untold.delete(task);
    return text;
  }

  private async send(event: PluginEvent, signal?: AbortSignal): Promise<PluginAnswer> {
    const answer = await runHook(this.command, event, signal);
    const { notice: message } = answer;
    if (message)
      this.host.client.tui.showToast({ body: { message, variant: 'warning' } }).catch(() => undefined);
    return answer;
  }

  private async taskOf(id: string): Promise<string> {
    if (!this.tasks.has(id)) {
      const parent = (await this.host.client.session.get({ path: { id } })).data?.parentID;
      this.tasks.set(id, parent ? await this.taskOf(parent) : id);
    }
    return this.tasks.get(id)!;
  }
}
