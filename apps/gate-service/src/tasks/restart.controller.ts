import { ProblemError, type RestartedTask, type RestartRequest } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { isMaskedPrompt, type TaskState } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { Authority, type Caller, hasRole, originOf, outOfReach } from '../callers';
import { Changes } from '../changes';
import { directoryIn } from '../directory';
import { gateIn, GateReader, refusalOf, runCommand, taskIdOf, unlessErased } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { randomId, type UnitOfWork } from '../store';
import { onTask } from './on-task';
import { readRestarts } from './restarts';
import { TaskViews } from './views';

@Controller()
export class RestartController {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly database: Database,
    private readonly changes: Changes,
    private readonly gates: GateReader,
    private readonly views: TaskViews,
  ) {}

  @Route('restartTask')
  async restart(@Input() { caller, params: { id }, body }: Call<'restartTask'>): Answered<'restartTask'> {
    const [{ note }] = await Promise.all([
      this.redaction.mask(caller, { note: body.note }),
      this.assertNoSecret(caller, body),
    ]);
    const key = `restart-${randomId()}`;
    const restarted = await onTask(this.authority, caller, id, async (unit, task, caller) => {
      const { prompt, config, agent = task.agent } = body;
      const handTo =
        agent === task.agent ? undefined : { agent, taskId: taskIdOf(caller.idSalt, agent, key) };
      const barred = handTo && (await whyNoHandOver(unit, caller, agent));
      if (barred) return barred;
      const decided = await runCommand(unit, id, {
        type: 'restart',
        ...originOf(caller),
        note,
        prompt,
        config,
        handTo,
        earlierPrompt: await promptIn(unit, task),
      });
      const refusal = await refusalOf(unit, decided);
      if (refusal) return refusal;
      const from = decided.scope.task!;
      if (handTo) await runCommand(unit, handTo.taskId, { type: 'takeOver', from, key });
      return from;
    });
    return this.views.of(caller.workspace, restarted);
  }

  @Route('getTaskPrompt')
  async prompt(@Input() { caller, params }: Call<'getTaskPrompt'>): Answered<'getTaskPrompt'> {
    const task = await this.gates.visibleTask(caller, params.id);
    const prompt = await this.views.promptOf(caller.workspace, task);
    return { prompt, masked: !!prompt && 'gateId' in task.prompt! && isMaskedPrompt(prompt) };
  }

  @Route('listRestarts')
  async list(@Input() call: Call<'listRestarts'>): Answered<'listRestarts'> {
    const { caller, query, signal } = call;
    const { workspace } = caller;
    const readHead = async () => (await readHeads(this.database, workspace)).get(workspace) ?? 0;
    const start = await readHead();
    let after = query.after ?? start;
    if (after > start)
      throw new ProblemError(
        'invalid_request',
        `after must be a position up to ${start}, where the log ends.`,
      );

    const look = async () => {
      const head = await readHead();
      const { events, readTo } = await readRestarts(this.database, caller, after, head);
      const items: RestartedTask[] = [];
      for (const { subject, position, data } of events.filter(({ data }) => data.restart)) {
        const task = await this.gates.task(workspace, subject).catch(unlessErased);
        // A later stop, end or restart has taken its place.
        if (task?.status !== 'active' || task.restart?.at !== data.at) continue;
        items.push({ ...(await this.views.of(workspace, task)), position } as RestartedTask);
      }
      after = readTo;
      return { value: { items, position: String(after) }, isDone: items.length > 0 || after < head };
    };
    return call.ifStillAdmitted(
      await this.changes.watching(workspace, null, signal, (watch) => watch.until(query.wait ?? 0, look)),
    );
  }

  /** Only masked text is kept, and a runner is never handed that, so such a restart could not work. */
  private async assertNoSecret(caller: Caller, { prompt, config = {} }: RestartRequest): Promise<void> {
    const entries = Object.entries(config).filter((entry): entry is [string, string] => entry[1] !== null);
    if (prompt === undefined && entries.length === 0) return;
    const { request } = await this.redaction.inspect(caller, {
      task: { key: '-', config: Object.fromEntries(entries) },
      callId: '-',
      ask: { kind: 'plan', text: '-' },
      userRequest: prompt,
    });
    const masked = new Map(Object.entries(request.task.config ?? {}));
    const [name] = entries.find(([name, value]) => masked.get(name) !== value) ?? [];
    if (request.userRequest === prompt && name === undefined) return;
    const field = name === undefined ? 'prompt' : masked.has(name) ? `config.${name}` : 'A name in config';
    throw new ProblemError(
      'invalid_request',
      `${field} holds something that looks like a secret. Holdpoint would mask it, so it could not reach the runner. Take it out, and give it to the runner another way.`,
    );
  }
}

async function whyNoHandOver(unit: UnitOfWork, caller: Caller, agent: string) {
  if (!hasRole(caller, 'admin'))
    return new ProblemError('forbidden', 'Only an admin may hand a task to another agent.');
  if (caller.signedIn.method === 'chat')
    return new ProblemError(
      'forbidden',
      'A task cannot be handed over from a chat. Use the web app or the CLI.',
    );
  if (!(await directoryIn(unit).find('agent', agent)))
    return new ProblemError('invalid_request', `There is no agent ${agent}. See \`holdpoint agents list\`.`);
  return outOfReach(caller, agent);
}

/** A task that was taken over points at another task's gate, whose erasure does not fold this one again. */
async function promptIn(unit: UnitOfWork, { prompt }: TaskState): Promise<string | null> {
  if (!prompt || 'text' in prompt) return prompt && prompt.text;
  return (await gateIn(unit, prompt.gateId).catch(unlessErased))?.userRequest ?? null;
}
