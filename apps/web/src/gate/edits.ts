// The values of a tool call as fields, and what was typed into them as a counter-offer.
import type { Gate } from '@holdpoint/client';
import { type Argument, argumentsOf, CommandError, patchOf, retyped } from '@holdpoint/console';
import { canonicalJson, hasMask, type JsonObject, writeJson } from '@holdpoint/contracts/json';

/** The typed text, by the argument's place. */
export type Edits = Record<number, string | undefined>;

export interface EditedArgument extends Argument {
  text: string;
  /** A mask would be run as it stands, and the secret behind it is not known here. */
  isLocked: boolean;
  changed?: Argument;
  fault?: string;
}

export const argsOf = ({ ask }: Gate): JsonObject => (ask.kind === 'tool' ? ask.args : {});

export const mayOffer = (gate: Gate): boolean =>
  gate.status === 'pending' && gate.claimable && !gate.barred?.reject && Object.keys(argsOf(gate)).length > 0;

export function editedArguments(args: JsonObject, edits: Edits): EditedArgument[] {
  return argumentsOf(args).map((argument, place) => {
    const { value } = argument;
    const text = edits[place] ?? (typeof value === 'string' ? value : writeJson(value));
    const field = { ...argument, text, isLocked: hasMask(writeJson(argument)) };
    try {
      // A browser's field has only \n, and a file that had none but \r\n must keep them.
      const isCrlf = typeof value === 'string' && value.includes('\r\n') && !/(?<!\r)\n/.test(value);
      const changed = retyped(argument, isCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
      return canonicalJson(changed.value) === canonicalJson(value) ? field : { ...field, changed };
    } catch (error) {
      if (error instanceof CommandError) return { ...field, fault: error.message };
      throw error;
    }
  });
}

/** Undefined while nothing has changed, or a field does not hold a value. */
export function suggestionIn(args: JsonObject, edits: Edits = {}): JsonObject | undefined {
  const fields = editedArguments(args, edits);
  const changed = fields.flatMap(({ changed }) => changed ?? []);
  return changed.length > 0 && !fields.some(({ fault }) => fault) ? patchOf(changed) : undefined;
}
