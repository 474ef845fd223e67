// Visits every place in a Bash syntax tree where something can run.
import { forEachChild, parse } from 'unbash';
import type { AndOr, Assignment, Command, ParsedScript, Redirection, SyntaxNode, Word } from 'unbash';
import { isCheapToParse } from '../budget';
import { mayBeCredential } from '../paths';
import { REASONS } from '../tables/reasons';
import { checkArithmetic } from './arithmetic';
import { type Arg, merge, NOTHING, type Stream } from './command';
import { checkPath } from './files';
import { salvage } from './salvage';
import type { Walk } from './walk';
import { assign, checkSubscript, checkVariableName, expandsSecret } from './variables';
import { expand } from './words';

const MAX_TREE_DEPTH = 120;
const HARMLESS_TARGET = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/;
const NUMBER_TEST = /^-(?:eq|ne|[lg][te])$/;

export function inspectScript(text: string, input: Stream, walk: Walk): Stream {
  walk.budget.spend(1, text.length);
  if (!isCheapToParse(text)) {
    walk.flag(REASONS.tooBig, text);
    return NOTHING;
  }
  const script = parse(text);
  const output = new SyntaxVisitor(text, walk, 0).visit(script, input);
  // A shell drops NUL, and some take a lone carriage return for a new line.
  if (/\0|\r(?!\n)/.test(text)) {
    walk.actsUnseen();
    walk.script(text.replaceAll('\0', '').replaceAll('\r', '\n'), input);
  }
  if (script.errors?.length) salvage(text, walk);
  return output;
}

/** After `1<file`, writing to `/dev/stdout` opens that file again, and empties it. */
function putsFileBehindOutput(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect') return false;
  const { operator, descriptor, target } = redirect;
  if (operator.endsWith('&'))
    return !/^(?:[12]|-|\/dev\/null)$/.test(target?.text ?? '') && (operator === '>&' || !!descriptor);
  return operator === '<' && descriptor?.type === 'FileDescriptor' && [1, 2].includes(descriptor.value);
}

class SyntaxVisitor {
  constructor(
    private readonly text: string,
    private readonly walk: Walk,
    private depth: number,
  ) {}

  /** Returns what the node prints. */
  visit(node: SyntaxNode, input: Stream): Stream {
    this.walk.budget.spend(1);
    if (this.depth >= MAX_TREE_DEPTH) {
      this.walk.flag(REASONS.tooDeep, this.text);
      return NOTHING;
    }
    this.depth++;
    const output = this.dispatch(node, input);
    this.depth--;
    return output;
  }

  private dispatch(node: SyntaxNode, input: Stream): Stream {
    const { walk } = this;
    switch (node.type) {
      case 'Script':
        return this.script(node, input);
      case 'Command':
        return this.command(node, input);
      case 'Pipeline':
        return node.commands.reduce((piped, stage) => this.visit(stage, piped), input);
      case 'AndOr':
        return this.andOr(node, input);
      case 'Subshell': {
        const { folder } = walk;
        const { folders } = walk.effects;
        const output = this.children(node, input);
        walk.folder = folder;
        walk.effects.folders = folders;
        return output;
      }
      case 'Redirected':
        return this.redirected(node.redirects, input, this.sourceOf(node), (fed) =>
          this.visit(node.command, fed),
        );
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => this.expand(word, input)) ?? [];
        assign(node.name.value, values, 'shell', this.sourceOf(node), walk);
        return this.loop(() => this.visit(node.body, input));
      }
      case 'ArithmeticFor':
        return this.loop(() => {
          checkArithmetic(
            this.text.slice(node.pos + 3, node.body.pos).replace(/(?:do|\{)\s{0,99}$/, ''),
            walk,
          );
          return this.children(node, input);
        });
      case 'While':
        return this.loop(() => this.children(node, input));
      // To zsh, `*(e:…:)` and `${(e)x}` run code.
      case 'ExtendedGlob':
      case 'Unknown':
      case 'Function':
      case 'Coproc':
        walk.actsUnseen();
        break;
      case 'SimpleExpansion':
        checkVariableName(node.text.slice(1), 'read', node.text, walk);
        break;
      case 'ParameterExpansion':
        checkVariableName(node.parameter, 'read', node.text, walk);
        // `${x@P}` and `${!x}` evaluate a variable's value, and `${x:=y}` sets one.
        if (node.prefix === '!' || /^(?:@|:?=)$/.test(node.operation?.operator ?? '')) walk.actsUnseen();
        if (node.index) checkArithmetic(node.index.text, walk);
        break;
      case 'Slice':
        checkArithmetic(this.sourceOf(node), walk);
        break;
      case 'ArithmeticExpansion':
        checkArithmetic(node.text.slice(2, -1), walk);
        break;
      case 'ArithmeticCommand':
        checkArithmetic(node.body, walk);
        break;
      case 'TestUnary':
        if (node.operator === '-v' && /\W/.test(node.operand.text)) walk.actsUnseen();
        checkSubscript(this.sourceOf(node), walk);
        break;
      case 'TestBinary':
        if (NUMBER_TEST.test(node.operator))
          for (const { text } of [node.left, node.right]) checkArithmetic(text, walk);
        checkSubscript(this.sourceOf(node), walk);
        break;
      case 'ArithmeticWord':
        checkSubscript(this.sourceOf(node), walk);
        break;
      default:
    }
    return this.children(node, input);
  }

  private children(node: SyntaxNode, input: Stream): Stream {
    const outputs: Stream[] = [];
    forEachChild(node, (child) => outputs.push(this.visit(child, input)));
    return merge(outputs);
  }

  private loop(visit: () => Stream): Stream {
    const outer = this.walk.readInLoop;
    this.walk.readInLoop ??= new Set();
    const { effects } = this.walk;
    const before = effects.folders;
    effects.repeats = true;
    const output = visit();
    effects.repeats = outer !== undefined;
    // The next round starts where this one ended.
    if (effects.folders.some((folder) => !before.includes(folder) && !effects.places.isInProject(folder)))
      effects.unknown();
    this.walk.readInLoop = outer;
    return output;
  }

  private andOr({ commands, operators }: AndOr, input: Stream): Stream {
    const chained = operators.every((operator) => operator === '&&');
    const { effects } = this.walk;
    const passed = new Set(effects.folders);
    const firstOr = chained ? operators.length : operators.indexOf('||');
    const outputs = commands.map((command, position) => {
      if (position > firstOr) effects.mayBeIn([...passed]);
      effects.isSure = chained && position < firstOr && command.type === 'Command';
      const output = this.visit(command, input);
      effects.isSure = false;
      for (const each of effects.folders) passed.add(each);
      const isCd = command.type === 'Command' && command.name?.text === 'cd';
      if (isCd && position < firstOr) effects.folders = effects.entered;
      const folder = /^cd ([\w./~-]{1,200})$/.exec(
        position === 0 && chained ? this.sourceOf(command) : '',
      )?.[1];
      if (folder) this.walk.entered = folder;
      return output;
    });
    this.walk.entered = '';
    effects.mayBeIn([...passed]);
    return merge(outputs);
  }

  private script(node: ParsedScript, input: Stream): Stream {
    // A substitution may fail, and the command around it succeed.
    this.walk.effects.isSure = false;
    if (node.errors?.length) this.walk.actsUnseen();
    if (node.errors?.some(({ message }) => /nesting|depth/.test(message))) {
      this.walk.flag(REASONS.tooDeep, this.text);
    }
    const visitor = node.source === undefined ? this : new SyntaxVisitor(node.source, this.walk, this.depth);
    return visitor.children(node, input);
  }

  private command(node: Command, input: Stream): Stream {
    const source = this.sourceOf(node);
    for (const prefix of node.prefix) {
      if (prefix.type === 'Assignment')
        this.assignment(prefix, node.name ? 'exported' : 'shell', source, input);
    }
    const words = (node.name ? [node.name, ...node.args] : []).flatMap((word) => {
      if (word.type === 'Word') return this.expand(word, input);
      this.assignment(word, 'exported', source, input);
      return [];
    });
    // `export A=b` amounts to its assignments, which have been judged.
    const onlyAssigns =
      words.length === 0 || (words.length === 1 && node.args.some(({ type }) => type === 'Assignment'));
    return this.redirected(node.redirects, input, source, (fed) =>
      onlyAssigns ? fed : this.walk.run(words, fed, source),
    );
  }

  private assignment(node: Assignment, reach: 'shell' | 'exported', source: string, input: Stream): void {
    if (node.index) {
      checkArithmetic(node.index.text, this.walk);
      this.visit(node.index, input);
    }
    const isArray = node.value.type !== 'Word';
    const words = node.value.type === 'Word' ? [node.value] : node.value.elements;
    // `a=([x]=1)` has a subscript too.
    if (isArray && words.some(({ text }) => text.startsWith('['))) this.walk.actsUnseen();
    const values = words.flatMap((word) => this.expand(word, input, isArray));
    assign(node.name, node.append ? [] : values, reach, source, this.walk);
  }

  private redirected(
    redirects: readonly Redirection[],
    piped: Stream,
    source: string,
    run: (input: Stream) => Stream,
  ): Stream {
    const inputs = [piped];
    const written: Word[] = [];
    for (const redirect of redirects) {
      if (redirect.descriptor?.type === 'FileDescriptorVariable' || putsFileBehindOutput(redirect))
        this.walk.actsUnseen();
      if (redirect.type === 'HereDoc') {
        const { body } = redirect;
        const texts = this.expand({ ...body, parts: body.parts, value: body.text }, piped, false);
        inputs.push(...this.fed(texts));
      } else if (!redirect.target) this.walk.actsUnseen();
      else if (redirect.type === 'HereString')
        inputs.push(...this.fed(this.expand(redirect.target, piped, false)));
      else if (redirect.operator === '<') {
        for (const file of this.expand(redirect.target, piped)) {
          const { value, from, opaque, unseen } = file;
          this.walk.effects.touch('read', file);
          checkPath(value, { reads: true, writes: false }, source, this.walk);
          const mayConnect =
            unseen === 'data' ? opaque || value.startsWith('/') : /^\/dev\/(?:tcp|udp)\//.test(value);
          if (mayConnect) this.walk.actsUnseen();
          else if (mayBeCredential(value, this.walk.folder)) this.walk.mayShowSecret();
          inputs.push(from, this.walk.contentOf(value));
        }
      } else if (!redirect.operator.endsWith('&') || !/^(?:\d{1,4}-?|-)$/.test(redirect.target.text)) {
        written.push(redirect.target);
      }
    }
    const { effects } = this.walk;
    const before = effects.folders;
    const output = run(merge(inputs));
    // A file is opened before the command runs, and so before any `cd` in it.
    if (written.length > 0) effects.mayBeIn(before);
    for (const file of written.flatMap((target) => this.expand(target, output))) {
      const { value, dynamic } = file;
      if (!dynamic && HARMLESS_TARGET.test(value)) continue;
      this.walk.acts();
      if (value.startsWith('/dev/')) effects.unknown();
      else effects.touch('write', file);
      checkPath(value, { reads: false, writes: true }, source, this.walk);
      this.walk.write(value, output);
    }
    return output;
  }

  private fed(texts: Arg[]): Stream[] {
    if (texts.some(expandsSecret)) this.walk.mayShowSecret();
    return texts.map(({ value, from }) => ({ ...from, texts: [value] }));
  }

  private expand(word: Pick<Word, 'text' | 'value' | 'parts'>, input: Stream, splits = true): Arg[] {
    return expand(word, splits, this.walk, (part) => this.visit(part, input));
  }

  private sourceOf({ pos, end }: SyntaxNode): string {
    return this.text.slice(pos, end);
  }
}
