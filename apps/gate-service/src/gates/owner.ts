import type { TaskRequest } from '@holdpoint/contracts';
import { isKnownAs } from '@holdpoint/gate';
import type { Directory } from '../directory';

/**
 * The masked task, with a person's name for its owner if that was their name or email. A workspace that
 * masks e-mail addresses would otherwise lift the owner bar from everyone who is named by one.
 */
export async function withKnownOwner(
  directory: Directory,
  raw: TaskRequest,
  masked: TaskRequest,
): Promise<TaskRequest> {
  if (raw.owner === undefined || raw.owner === masked.owner) return masked;
  const { owner } = raw;
  const { people, removed } = await directory.roster();
  const person = [...people, ...removed].find((each) => isKnownAs(each, owner));
  return person ? { ...masked, owner: person.name } : masked;
}
