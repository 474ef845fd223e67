import type { Task } from '@holdpoint/contracts';
import { type TaskState, taskView } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { GateReader } from '../gates';

/** A task only points at a gate's prompt. It is read here each time, so an erasure has no copy to miss. */
@Injectable()
export class TaskViews {
  constructor(private readonly gates: GateReader) {}

  async of(workspace: string, task: TaskState): Promise<Task> {
    const gateId = task.restart?.promptFrom;
    return taskView(task, gateId ? await this.userRequestOf(workspace, gateId) : null);
  }

  async promptOf(workspace: string, { prompt }: TaskState): Promise<string | null> {
    return prompt && ('text' in prompt ? prompt.text : this.userRequestOf(workspace, prompt.gateId));
  }

  private async userRequestOf(workspace: string, gateId: string): Promise<string | null> {
    return (await this.gates.find(workspace, gateId))?.userRequest ?? null;
  }
}
