import type { Task } from '@holdpoint/contracts';
import type { Command } from '@holdpoint/gate';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Authority, type Caller, originOf } from '../callers';
import { directoryIn, entryNamed } from '../directory';
import { expecting, orThrow, refusalOf, runCommand, taskIdOf, taskIn, withKnownOwner } from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { Redaction } from '../masking';
import { pinTask } from '../policy';
import { randomId } from '../store';
import { messagePosition } from './messages';
import { onTask } from './on-task';
import { TaskViews } from './views';

type Change = 'stop' | 'end';

@Controller()
export class TaskCommandsController {
  constructor(
    private readonly authority: Authority,
    private readonly redaction: Redaction,
    private readonly views: TaskViews,
  ) {}

  @Route('startTask')
  async start(
    @Input() { caller, body: raw }: Call<'startTask'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'startTask'> {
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
      return (await refusalOf(unit, decided)) ?? { task: decided.scope.task!, isNew };
    });
    const { task, isNew } = orThrow(answer);
    void reply.code(isNew ? 201 : 200);
    return this.views.of(caller.workspace, task);
  }

  @Route('stopTask')
  stop(@Input() call: Call<'stopTask'>): Answered<'stopTask'> {
    return this.change(call, 'stop');
  }

  @Route('endTask')
  end(@Input() call: Call<'endTask'>): Answered<'endTask'> {
    return this.change(call, 'end');
  }

  @Route('revokeGrant')
  revokeGrant(@Input() { caller, params }: Call<'revokeGrant'>): Answered<'revokeGrant'> {
    return this.run(caller, params.id, { type: 'revoke', ...originOf(caller), grantId: params.grantId });
  }

  @Route('pinTask')
  pin(@Input() { caller, params, body }: Call<'pinTask'>): Answered<'pinTask'> {
    return this.pinTo(caller, params.id, body.version);
  }

  @Route('unpinTask')
  unpin(@Input() { caller, params }: Call<'unpinTask'>): Answered<'unpinTask'> {
    return this.pinTo(caller, params.id, null);
  }

  @Route('sendMessage')
  async sendMessage(@Input() { caller, params: { id }, body }: Call<'sendMessage'>): Answered<'sendMessage'> {
    const { replyTo, ...texts } = body;
    const { text, masked } = await this.redaction.mask(caller, texts);
    const messageId = randomId();
    return onTask(this.authority, caller, id, async (unit) => {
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

  private async change({ caller, params, body }: Call<`${Change}Task`>, type: Change) {
    const { note } = await this.redaction.mask(caller, body);
    return this.run(caller, params.id, { type, ...originOf(caller), note });
  }

  private async pinTo(caller: Caller, id: string, version: number | null): Promise<Task> {
    const pinned = await onTask(this.authority, caller, id, async (unit, task) => {
      await pinTask(unit, originOf(caller), task, version);
      return (await taskIn(unit, id))!;
    });
    return this.views.of(caller.workspace, pinned);
  }

  private async run(caller: Caller, id: string, command: Command): Promise<Task> {
    const task = await onTask(this.authority, caller, id, async (unit) => {
      const decided = await runCommand(unit, id, command);
      return (await refusalOf(unit, decided)) ?? decided.scope.task!;
    });
    return this.views.of(caller.workspace, task);
  }
}
