// Checks a call against a machine-readable copy of the Bot API's reference, where there is one.
import { readSpec } from '../chat/specs';
import { Violation } from './refusal';

interface Shape {
  fields?: { name: string; types: string[]; required: boolean }[];
  subtypes?: string[];
}
type Reference = Record<'methods' | 'types', Record<string, Shape | undefined>>;

const PRIMITIVES: Record<string, (value: unknown) => boolean> = {
  Integer: Number.isInteger,
  Float: Number.isFinite,
  String: (value) => typeof value === 'string',
  Boolean: (value) => typeof value === 'boolean',
};

export class Schema {
  private readonly reference = readSpec<Reference>('telegram-bot-api.json');

  check(method: string, body: unknown): void {
    if (!this.reference) return;
    const shape = this.reference.methods[method];
    const fault = shape ? this.faultIn(shape, body) : 'the reference has no such method';
    if (fault) throw new Violation(fault);
  }

  private faultIn({ fields = [], subtypes }: Shape, value: unknown): string | undefined {
    if (subtypes) return subtypes.some((type) => this.is(type, value)) ? undefined : 'matches no subtype';
    if (typeof value !== 'object' || value === null) return 'is not an object';
    const missing = fields.find(({ name, required }) => required && !(name in value));
    const wrong = Object.entries(value).find(
      ([key, member]) =>
        !fields.find(({ name }) => name === key)?.types.some((type) => this.is(type, member)),
    );
    return missing ? `${missing.name} is missing` : wrong && `${wrong[0]} is not as the reference has it`;
  }

  private is(type: string, value: unknown): boolean {
    const item = /^Array of (.+)/.exec(type)?.[1];
    if (item) return Array.isArray(value) && value.every((each) => this.is(item, each));
    const shape = this.reference?.types[type];
    return PRIMITIVES[type]?.(value) ?? (shape !== undefined && !this.faultIn(shape, value));
  }
}
