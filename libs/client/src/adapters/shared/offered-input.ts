import type { Gate } from '@holdpoint/contracts';
import { isJsonObject, type JsonObject, mergePatch, writeJson } from '@holdpoint/contracts/json';
import { keepsTypes } from '../../guard/offers';

/** What zod, Valibot and ArkType have in common. */
interface StandardSchema {
  '~standard'?: { validate(value: unknown): Parsed | Promise<Parsed> };
}
interface Parsed {
  value?: unknown;
  issues?: unknown;
}

/** What the tool would be given for an offered call, or undefined if it does not take that. The framework never parsed it. */
export async function offeredInput(
  schema: unknown,
  input: unknown,
  args: JsonObject,
  { decision }: Gate,
): Promise<unknown> {
  if (!isJsonObject(input)) return undefined;
  const parsed = await (schema as StandardSchema | undefined)?.['~standard']?.validate(args);
  if (parsed) return parsed.issues ? undefined : parsed.value;
  return keepsTypes(input, decision!.suggest!) ? mergePatch(input, decision!.suggest!) : undefined;
}

/** The model asked for one call and gets the result of another, so it must be told. */
export function changeNote({ decision }: Gate): string {
  const { by, onBehalfOf, suggest, note } = decision!;
  const changed = `${(onBehalfOf ?? by).name} changed this call, and it ran with these changes to its arguments, as a JSON merge patch: ${writeJson(suggest)}`;
  return note ? `${changed} Note: ${note}` : changed;
}
