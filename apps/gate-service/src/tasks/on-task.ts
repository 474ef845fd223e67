import type { ProblemError } from '@holdpoint/contracts';
import type { TaskState } from '@holdpoint/gate';
import { type Authority, type Caller, canSee, outOfReach } from '../callers';
import { notFound } from '../directory';
import { expecting, orThrow, taskIn } from '../gates';
import type { Work } from '../store';

/** Commits someone's command on a task that they may act on. `work` gets the caller as they are under the lock. */
export async function onTask<T>(
  authority: Authority,
  caller: Caller,
  id: string,
  work: Work<T | ProblemError, [TaskState, Caller]>,
): Promise<T> {
  const answer = await authority.commit(caller, expecting({ task: id }), async (unit, caller) => {
    const task = await taskIn(unit, id);
    if (!task || !canSee(caller, task.agent)) return notFound('task');
    return outOfReach(caller, task.agent) ?? work(unit, task, caller);
  });
  return orThrow(answer);
}
