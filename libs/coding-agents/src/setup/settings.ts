import { isDeepStrictEqual } from 'node:util';
import { CliError } from '@holdpoint/contracts/cli-error';
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { isOurCommand } from './hook-command';
import { append, remove } from './json-edit';

/** One hook for each event, by the event's name. */
type Hooks = Record<string, object>;

interface Found {
  event: string;
  group: Node;
  hook: Node;
}

const itemsOf = (node?: Node) => (node?.type === 'array' ? (node.children ?? []) : []);
const keyOf = (property: Node) => String(property.children?.[0]?.value);
// The parser's objects have no prototype, which a strict comparison would count as a difference.
const valueOf = (node: Node): unknown => JSON.parse(JSON.stringify(getNodeValue(node)));

/** The text of a JSON settings file whose `hooks.EVENT` lists groups of hooks. What cannot be read for certain is refused. */
export class Settings {
  private readonly root: Node;

  constructor(
    readonly text: string,
    private readonly file: string,
    private readonly codingAgent: string,
  ) {
    const errors: ParseError[] = [];
    // A space in place of the BOM keeps every offset true.
    const root = parseTree(text.replace(/^\ufeff/, ' '), errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error) {
      const row = text.slice(0, error.offset).split('\n').length;
      this.refuse(`is not valid JSON (${printParseErrorCode(error.error)} on line ${row})`);
    }
    if (root?.type !== 'object') this.refuse('does not hold a JSON object');
    this.root = root;

    const hooks = this.at('hooks');
    if (hooks && hooks.type !== 'object') this.refuse('has a "hooks" that is not an object');
    const outerKeys = root.children?.map(keyOf).filter((key) => key === 'hooks');
    for (const keys of [outerKeys, hooks?.children?.map(keyOf)]) {
      if (keys && new Set(keys).size < keys.length) this.refuse('repeats "hooks", or an event in it');
    }
  }

  /** Undefined where the file does not say. */
  setting(...path: string[]): unknown {
    const node = this.at(...path);
    return node && valueOf(node);
  }

  get ourCommands(): string[] {
    return this.ours().map(({ hook }) => String(findNodeAtLocation(hook, ['command'])?.value));
  }

  /** Just these of ours, each for every tool. */
  has(hooks: Hooks): boolean {
    const found = this.ours();
    const isThere = ([event, wanted]: [string, unknown]) =>
      found.some(
        (each) =>
          each.event === event &&
          ['', '*'].includes(String(findNodeAtLocation(each.group, ['matcher'])?.value ?? '')) &&
          isDeepStrictEqual(valueOf(each.hook), wanted),
      );
    return found.length === Object.keys(hooks).length && Object.entries(hooks).every(isThere);
  }

  with(hooks: Hooks): Settings {
    if (this.has(hooks)) return this;
    return Object.entries(hooks).reduce(
      (settings, [event, hook]) => settings.add(event, { hooks: [hook] }),
      this.withoutOurs(),
    );
  }

  /** A group, an event and `hooks` itself go too, where ours was all that they held. */
  withoutOurs(): Settings {
    const [found] = this.ours();
    if (!found) return this;
    const { event, group, hook } = found;
    const [list, events] = [this.at('hooks', event)!, this.at('hooks')!];
    const isOnlyChild = (parent?: Node) => parent?.children?.length === 1;
    let doomed = hook;
    if (isOnlyChild(hook.parent)) doomed = !isOnlyChild(list) ? group : isOnlyChild(events) ? events : list;
    return this.holding(remove(this.text, doomed)).withoutOurs();
  }

  private add(event: string, group: object): Settings {
    const [events, list] = [this.at('hooks'), this.at('hooks', event)];
    if (list && list.type !== 'array') this.refuse(`has a "hooks.${event}" that is not a list`);
    if (list) return this.holding(append(this.text, list, group));
    if (events) return this.holding(append(this.text, events, [group], event));
    return this.holding(append(this.text, this.root, { [event]: [group] }, 'hooks'));
  }

  private holding(text: string): Settings {
    return new Settings(text, this.file, this.codingAgent);
  }

  private ours(): Found[] {
    return (this.at('hooks')?.children ?? []).flatMap((property) =>
      itemsOf(property.children?.[1]).flatMap((group) =>
        itemsOf(findNodeAtLocation(group, ['hooks']))
          .filter((hook) => isOurCommand(this.codingAgent, findNodeAtLocation(hook, ['command'])?.value))
          .map((hook) => ({ event: keyOf(property), group, hook })),
      ),
    );
  }

  private at(...path: string[]): Node | undefined {
    return findNodeAtLocation(this.root, path);
  }

  private refuse(why: string): never {
    throw new CliError('invalid', `${this.file} ${why}. It was left as it is: mend it, and try again.`);
  }
}
