// Finds the gate of a call that has ended, also for the agents that give their calls no ids.
import type { GateApi } from '@holdpoint/client/runner';
import type { Gate } from '@holdpoint/contracts';
import { type Json, writeJson } from '@holdpoint/contracts/json';
import type { ToolResult } from './protocol';

/** More calls than this do not end between the start of one and its result, unless it is a subagent's whole run. */
const RECENT_GATES = 50;

/**
 * The same before a call and after it. Ids are stored unmasked, so it is too short to confirm a guess at a secret
 * among the arguments, and it decides nothing but which claim an outcome is reported for.
 */
export function callPrefix(tool: string, args: Json): string {
  const text = writeJson([tool, args]);
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (hash * 31 + text.charCodeAt(index)) % 65_521;
  return `call-${hash}-`;
}

/** A repeat of a call is a new call, which an earlier approval must not answer. */
export const newCallId = (prefix: string): string => prefix + crypto.randomUUID();

export async function gateOf(
  api: GateApi,
  { sessionId: taskKey, callId, isPrefix }: ToolResult,
  signal: AbortSignal,
): Promise<Gate | undefined> {
  if (!isPrefix) return (await api.listGates({ taskKey, callId, signal })).items[0];
  const { items } = await api.listGates({ taskKey, status: 'claimed', limit: RECENT_GATES, signal });
  return items.find((gate) => gate.callId.startsWith(callId) && !gate.claim?.outcome);
}
