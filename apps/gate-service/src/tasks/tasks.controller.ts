import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type Answered, type Call, Input, Route } from '../http';
import { TaskCommands } from './task-commands';
import { TaskQueries } from './task-queries';

@Controller()
export class TasksController {
  constructor(
    private readonly commands: TaskCommands,
    private readonly queries: TaskQueries,
  ) {}

  @Route('startTask')
  async start(
    @Input() { caller, body }: Call<'startTask'>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Answered<'startTask'> {
    const { task, isNew } = await this.commands.start(caller, body);
    void reply.code(isNew ? 201 : 200);
    return task;
  }

  @Route('listTasks')
  list(@Input() { caller, query }: Call<'listTasks'>): Answered<'listTasks'> {
    return this.queries.list(caller, query);
  }

  @Route('getTask')
  get(@Input() { caller, params, query, signal, ifStillAdmitted }: Call<'getTask'>): Answered<'getTask'> {
    return this.queries.get(caller, params.id, query.wait, signal).then(ifStillAdmitted);
  }

  @Route('listTaskEvents')
  events(@Input() { caller, params, query }: Call<'listTaskEvents'>): Answered<'listTaskEvents'> {
    return this.queries.events(caller, params.id, query);
  }

  @Route('stopTask')
  stop(@Input() { caller, params, body }: Call<'stopTask'>): Answered<'stopTask'> {
    return this.commands.change(caller, params.id, 'stop', body);
  }

  @Route('restartTask')
  restart(@Input() { caller, params, body }: Call<'restartTask'>): Answered<'restartTask'> {
    return this.commands.change(caller, params.id, 'restart', body);
  }

  @Route('endTask')
  end(@Input() { caller, params, body }: Call<'endTask'>): Answered<'endTask'> {
    return this.commands.change(caller, params.id, 'end', body);
  }

  @Route('sendMessage')
  sendMessage(@Input() { caller, params, body }: Call<'sendMessage'>): Answered<'sendMessage'> {
    return this.commands.sendMessage(caller, params.id, body);
  }

  @Route('listMessages')
  messages(
    @Input() { caller, params, query, signal, ifStillAdmitted }: Call<'listMessages'>,
  ): Answered<'listMessages'> {
    return this.queries.messages(caller, params.id, query, signal).then(ifStillAdmitted);
  }

  @Route('revokeGrant')
  revokeGrant(@Input() { caller, params }: Call<'revokeGrant'>): Answered<'revokeGrant'> {
    return this.commands.revokeGrant(caller, params.id, params.grantId);
  }

  @Route('pinTask')
  pin(@Input() { caller, params, body }: Call<'pinTask'>): Answered<'pinTask'> {
    return this.commands.pin(caller, params.id, body.version);
  }

  @Route('unpinTask')
  unpin(@Input() { caller, params }: Call<'unpinTask'>): Answered<'unpinTask'> {
    return this.commands.pin(caller, params.id, null);
  }
}
