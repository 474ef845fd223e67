// A prompt is what approvers read as the user's request, and it undoes a stop. So it must be a person's.
import type { GateApi } from '@holdpoint/client/runner';
import type { Task } from '@holdpoint/contracts';
import { briefly, taskOf } from './briefly';
import type { SessionMemory } from './inbox';
import type { HookProtocol, Prompt } from './protocol';
import { excerpt, TEXT_LENGTH } from './words';

const PROOF_PATIENCE_MS = 2000;
const LOOK_EVERY_MS = 100;

interface Unproven {
  clue: string;
  text: string;
  /** Of the stop that was in force. A prompt does not undo a later one. */
  stoppedAt?: string;
}

export class Prompts {
  constructor(
    private readonly protocol: Pick<HookProtocol, 'wasTyped'>,
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
  ) {}

  async note({ sessionId, clue, mayBeAutomatic, ...prompt }: Prompt): Promise<Task | undefined> {
    const text = excerpt(prompt.text, TEXT_LENGTH);
    // The one before may have been interrupted before it came to a call or an end.
    await this.prove(sessionId);
    let task: Task | undefined;
    try {
      task = await taskOf(this.api, sessionId);
      if (task?.stop && clue === undefined && !mayBeAutomatic) await this.restart(task);
      return task;
    } finally {
      if (clue === undefined) this.memory.set(sessionId, 'prompt', text);
      else this.memory.set(sessionId, 'unproven', JSON.stringify({ clue, text, stoppedAt: task?.stop?.at }));
    }
  }

  /** At the first event after a prompt, by when the agent has written down whose it was. */
  async prove(sessionId: string): Promise<void> {
    const kept = this.memory.get(sessionId, 'unproven');
    if (!kept) return;
    const { clue, text, stoppedAt } = JSON.parse(kept) as Unproven;
    let isTyped = this.protocol.wasTyped?.(clue);
    for (let ms = 0; stoppedAt && isTyped === undefined && ms < PROOF_PATIENCE_MS; ms += LOOK_EVERY_MS) {
      await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
      isTyped = this.protocol.wasTyped?.(clue);
    }
    if (isTyped !== false) this.memory.set(sessionId, 'prompt', text);
    const task = isTyped && stoppedAt ? await taskOf(this.api, sessionId) : undefined;
    if (task && task.stop?.at === stoppedAt) await this.restart(task);
    this.memory.delete(sessionId, 'unproven');
  }

  private restart({ id }: Task): Promise<Task> {
    return briefly((signal) => this.api.restartTask(id, {}, { signal }));
  }
}
