// The part of a tool ask that is read from the machine, once to ask and again to claim.
import type { Attachment } from '@holdpoint/contracts';
import { writeJson } from '@holdpoint/contracts/json';
import type { AskInput, ToolAsk } from '../inputs';
import { assertPresent, type FileToAttach, readAttachments } from './attachments';
import { snapshot } from './snapshot';

export interface Observation {
  context?: object;
  files?: FileToAttach[];
}

export interface ObserveOptions {
  /** Files or folders that the action runs or applies. They are shown, and if one changes, it does not run. Needs Node.js. */
  attach?: readonly string[];
  /** @internal For Holdpoint's own runners. */
  observe?: () => Promise<Observation>;
}

export const restsOnMachine = (ask: AskInput, { attach = [], observe }: ObserveOptions): ask is ToolAsk =>
  ask.kind === 'tool' && (Boolean(observe) || attach.length > 0);

export async function observed(ask: AskInput, options: ObserveOptions): Promise<AskInput> {
  if (!restsOnMachine(ask, options)) return ask;
  const { attach = [], observe } = options;
  const { context, files = attach.map((path) => ({ path })) } = (await observe?.()) ?? {};
  const attachments = [...(ask.attachments ?? []), ...(await readAttachments(files))];
  return snapshot({
    ...ask,
    context: context ? { ...ask.context, ...context } : ask.context,
    attachments: attachments.length > 0 ? attachments : undefined,
  });
}

export async function assertAttachable(ask: AskInput, { attach = [] }: ObserveOptions): Promise<void> {
  if (!Array.isArray(attach)) throw new TypeError('`attach` takes a list of paths.');
  if (attach.length > 0 && ask.kind !== 'tool')
    throw new TypeError('`attach` is for an ask of the kind "tool".');
  await assertPresent(attach);
}

const FACTS: Record<string, string> = {
  branch: 'the branch',
  upstream: 'the branch that a push goes to',
  links: 'a symbolic link',
};

/** What differs, in words. */
export function changesBetween(before: AskInput, after: AskInput): string[] {
  if (before.kind !== 'tool' || after.kind !== 'tool') return [];
  const [then, now] = [factsOf(before), factsOf(after)];
  const names = new Set([...then.keys(), ...now.keys()]);
  return [...names].filter((name) => then.get(name) !== now.get(name));
}

const factsOf = ({ attachments = [], context = {} }: ToolAsk) =>
  new Map<string, string>([
    ...attachments.map(
      ({ path, digest, omitted }: Attachment) => [JSON.stringify(path), `${digest} ${omitted}`] as const,
    ),
    ...Object.entries(context).map(
      ([name, value]) => [FACTS[name] ?? `context.${name}`, writeJson(value)] as const,
    ),
  ]);
