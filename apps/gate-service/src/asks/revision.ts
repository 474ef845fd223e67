import { canonicalJson, type GateRequest, mergePatch } from '@holdpoint/contracts';
import type { OpenGate } from '@holdpoint/gate';
import type { Digester } from '../digests';
import { directoryIn } from '../directory';
import { gateIn, unlessErased } from '../gates';
import type { UnitOfWork } from '../store';

/** What the aggregate must know of a request's `revises`, without its raw asks. */
export async function revisionOf(
  unit: UnitOfWork,
  digester: Digester,
  taskId: string,
  { ask, revises }: GateRequest,
): Promise<OpenGate['revision']> {
  if (!revises) return undefined;
  // Its offer went with it, and this call is not the one that was erased.
  const found = await gateIn(unit, revises.gateId).catch(unlessErased);
  const first = found?.task.id === taskId ? found : undefined;
  const suggest = first?.decision?.suggest;
  const offered = suggest &&
    revises.ask.kind === 'tool' && { ...revises.ask, args: mergePatch(revises.ask.args, suggest) };
  return {
    gateId: first?.id ?? null,
    firstDigests: digester.of('ask', revises.gateId, revises.ask),
    isPatchOfFirst: Boolean(offered) && canonicalJson(offered) === canonicalJson(ask),
    roster: await directoryIn(unit).roster(),
  };
}
