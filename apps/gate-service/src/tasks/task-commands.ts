import type {
  Message,
  MessageRequest,
  NoteRequest,
  ProblemError,
  Task,
  TaskRequest,
} from '@holdpoint/contracts';
import { type Command, type TaskState, taskView } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller, canSee, originOf, outOfReach } from '../callers';
import { directoryIn, entryNamed, notFound } from '../directory';
import { expecting, orThrow, refusalOf, runCommand, taskIdOf, taskIn, withKnownOwner } from '../gates';
import { Redaction } from '../masking';
import { pinTask } from '../policy';
import { randomId, type UnitOfWork } from '../store';
import { messagePosition } from './messages';

@Injectable()
export class TaskCommands {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
  ) {}

  async start(caller: Caller, raw: TaskRequest): Promise<{ task: Task; isNew: boolean }> {
    const taskId = taskIdOf(caller.idSalt, caller.name, raw.key);
    const masked = await this.redaction.maskTask(caller, raw);
    const answer = await this.authority.commit(caller, expecting({ task: taskId }), async (unit) => {
      const { owner } = await entryNamed(directoryIn(unit), 'agent', caller.name);
      const isNew = !(await taskIn(unit, taskId));
      const decided = await runCommand(unit, taskId, {
        type: 'start',
        ...originOf(caller),
        taskId,
        task: await withKnownOwner(directoryIn(unit), raw, masked),
        defaultOwner: owner,
      });
      return (await refusalOf(unit, decided)) ?? { task: taskView(decided.scope.task!), isNew };
    });
    return orThrow(answer);
  }

  async change(
    caller: Caller,
    id: string,
    type: 'stop' | 'restart' | 'end',
    request: NoteRequest,
  ): Promise<Task> {
    const { note } = await this.redaction.mask(caller, request);
    return this.run(caller, id, { type, ...originOf(caller), note });
  }

  revokeGrant(caller: Caller, id: string, grantId: string): Promise<Task> {
    return this.run(caller, id, { type: 'revoke', ...originOf(caller), grantId });
  }

  pin(caller: Caller, id: string, version: number | null): Promise<Task> {
    return this.onTask(caller, id, async (unit, task) => {
      await pinTask(unit, originOf(caller), task, version);
      return taskView((await taskIn(unit, id))!);
    });
  }

  async sendMessage(caller: Caller, id: string, { replyTo, ...texts }: MessageRequest): Promise<Message> {
    const { text, masked } = await this.redaction.mask(caller, texts);
    const messageId = randomId();
    return this.onTask(caller, id, async (unit) => {
      if (replyTo !== undefined) await messagePosition(unit.sql, caller.workspace, id, replyTo, 'replyTo');
      const { facts } = await runCommand(unit, id, {
        type: 'message',
        ...originOf(caller),
        messageId,
        text,
        replyTo,
        masked,
      });
      return facts.find((fact) => fact.type === 'holdpoint.task.messaged.v1')!.data.message;
    });
  }

  private run(caller: Caller, id: string, command: Command): Promise<Task> {
    return this.onTask(caller, id, async (unit) => {
      const decided = await runCommand(unit, id, command);
      return (await refusalOf(unit, decided)) ?? taskView(decided.scope.task!);
    });
  }

  private async onTask<T>(
    caller: Caller,
    id: string,
    work: (unit: UnitOfWork, task: TaskState) => Promise<T | ProblemError>,
  ): Promise<T> {
    const answer = await this.authority.commit(caller, expecting({ task: id }), async (unit, caller) => {
      const task = await taskIn(unit, id);
      if (!task || !canSee(caller, task.agent)) return notFound('task');
      return outOfReach(caller, task.agent) ?? work(unit, task);
    });
    return orThrow(answer);
  }
}
