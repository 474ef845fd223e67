import { HoldpointError } from '@holdpoint/client/runner';
import { isJsonObject, type JsonObject } from '@holdpoint/contracts/json';

/** Reads a hook's input. A field that is required and missing is an error, and so a deny. */
export class EventFields {
  readonly all: JsonObject;

  constructor(input: unknown) {
    if (!isJsonObject(input)) throw new HoldpointError('The input is not a hook event: it is not an object.');
    this.all = input;
  }

  optional(name: string): string | undefined {
    const value = this.all[name];
    return typeof value === 'string' ? value : undefined;
  }

  text(name: string): string {
    const value = this.optional(name);
    if (value === undefined) throw new HoldpointError(`The event has no "${name}".`);
    return value;
  }

  object(name: string): JsonObject {
    const value = this.all[name];
    if (!isJsonObject(value)) throw new HoldpointError(`The event's "${name}" is not an object.`);
    return value;
  }
}

/** Whether a field of the input is one of these texts. It never throws. */
export const isOneOf = (input: unknown, name: string, values: readonly string[]): boolean =>
  isJsonObject(input) && values.some((value) => value === input[name]);
