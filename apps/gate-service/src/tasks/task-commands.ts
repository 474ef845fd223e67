import {
  type Message,
  type MessageRequest,
  type NoteRequest,
  ProblemError,
  type Task,
  type TaskRequest,
} from '@holdpoint/contracts';
import { type Command, type TaskState, taskView } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee, notFound, originOf, outOfReach } from '../access/caller';
import { orThrow, refusalOf } from '../gates/answer';
import { Redaction } from '../gates/redaction';
import { agentNamed, pinTask } from '../policy/versions';
import type { Batch } from '../store/batch';
import { randomId, taskIdOf } from '../store/ids';
import { Store } from '../store/store';
import { withKnownOwner } from './owner';
import { messagePosition } from './task-queries';

@Injectable()
export class TaskCommands {
  constructor(
    private readonly store: Store,
    private readonly redaction: Redaction,
  ) {}

  async start(caller: Caller, raw: TaskRequest): Promise<{ task: Task; isNew: boolean }> {
    const taskId = taskIdOf(caller.idSalt, caller.name, raw.key);
    const masked = await this.redaction.maskTask(caller, raw);
    const answer = await this.store.commitAs(caller, { task: taskId }, async (batch) => {
      const { owner } = await agentNamed(batch, caller.name);
      const isNew = !(await batch.task(taskId));
      const decided = await batch.run(taskId, {
        type: 'start',
        ...originOf(caller),
        taskId,
        task: await withKnownOwner(batch.directory, raw, masked),
        defaultOwner: owner,
      });
      return (await refusalOf(batch, decided)) ?? { task: taskView(decided.scope.task!), isNew };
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
    return this.onTask(caller, id, async (batch, task) => {
      await pinTask(batch, originOf(caller), task, version);
      return taskView((await batch.task(id))!);
    });
  }

  async sendMessage(caller: Caller, id: string, { replyTo, ...texts }: MessageRequest): Promise<Message> {
    const { text, masked } = await this.redaction.mask(caller, texts);
    const messageId = randomId();
    return this.onTask(caller, id, async (batch) => {
      if (replyTo !== undefined) await messagePosition(batch.sql, caller.workspace, id, replyTo, 'replyTo');
      const { facts } = await batch.run(id, {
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
    return this.onTask(caller, id, async (batch) => {
      const decided = await batch.run(id, command);
      return (await refusalOf(batch, decided)) ?? taskView(decided.scope.task!);
    });
  }

  private async onTask<T>(
    caller: Caller,
    id: string,
    work: (batch: Batch, task: TaskState) => Promise<T | ProblemError>,
  ): Promise<T> {
    const answer = await this.store.commitAs(caller, { task: id }, async (batch, caller) => {
      const task = await batch.task(id);
      if (!task || !canSee(caller, task.agent)) return notFound('task');
      return outOfReach(caller, task.agent) ?? work(batch, task);
    });
    return orThrow(answer);
  }
}
