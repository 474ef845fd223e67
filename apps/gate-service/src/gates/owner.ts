import type { TaskRequest } from '@holdpoint/contracts';
import type { Directory } from '../directory';

/**
 * The masked task, with its owner unmasked if that is a person's name, which the log has anyway. A workspace that
 * masks e-mail addresses would otherwise lift the owner bar from everyone who is named by one.
 */
export async function withKnownOwner(
  directory: Directory,
  raw: TaskRequest,
  masked: TaskRequest,
): Promise<TaskRequest> {
  if (raw.owner === undefined || raw.owner === masked.owner) return masked;
  const person = await directory.holderOf(raw.owner, ['person']);
  return person ? { ...masked, owner: person.name } : masked;
}
