// Visits every place in a Bash syntax tree where something can run.
import { forEachChild, parse } from 'unbash';
import type { AndOr, Assignment, Command, ParsedScript, Redirection, SyntaxNode, Word } from 'unbash';
import { isCheapToParse } from '../budget';
import { mayBeCredential } from '../paths';
import { REASONS } from '../tables/reasons';
import { checkArithmetic } from './arithmetic';
import { type Arg, literal, merge, NOTHING, type Stream } from './command';
import { checkPath } from './files';
import type { Line } from './line';
import { assign, checkSubscript, checkVariableName, expandsSecret } from './variables';
import { expand } from './words';

const MAX_TREE_DEPTH = 120;
const HARMLESS_TARGET = /^\/dev\/(?:null|stdout|stderr|tty|fd\/[12])$/;
const NUMBER_TEST = /^-(?:eq|ne|[lg][te])$/;

export function walkScript(text: string, input: Stream, line: Line): Stream {
  line.budget.spend(1, text.length);
  if (!isCheapToParse(text)) {
    line.flag(REASONS.tooBig, text);
    return NOTHING;
  }
  const script = parse(text);
  const output = new Walker(text, line, 0).visit(script, input);
  // A shell drops NUL, and some take a lone carriage return for a new line.
  if (/\0|\r(?!\n)/.test(text)) {
    line.actsUnseen();
    line.script(text.replaceAll('\0', '').replaceAll('\r', '\n'), input);
  }
  if (script.errors?.length) salvage(text, line);
  return output;
}

/** Broken syntax can swallow commands that another shell would run, so each piece is read by itself too. */
function salvage(text: string, line: Line): void {
  const pieces = text.replace(/['"]/g, '').split(/[\n;&|(){}`]/);
  line.suspect(text, () => {
    for (const piece of pieces) {
      const words = piece.split(/\s/).filter((word) => word && !/^(?:if|then|else|do|while|!)$/.test(word));
      if (words.length > 0) line.run(words.map(literal), NOTHING, piece.trim());
    }
    return NOTHING;
  });
}

/** After `1<file`, writing to `/dev/stdout` opens that file again, and empties it. */
function putsFileBehindOutput(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect') return false;
  const { operator, descriptor, target } = redirect;
  if (operator.endsWith('&'))
    return !/^(?:[12]|-|\/dev\/null)$/.test(target?.text ?? '') && (operator === '>&' || !!descriptor);
  return operator === '<' && descriptor?.type === 'FileDescriptor' && [1, 2].includes(descriptor.value);
}

class Walker {
  constructor(
    private readonly text: string,
    private readonly line: Line,
    private depth: number,
  ) {}

  /** Returns what the node prints. */
  visit(node: SyntaxNode, input: Stream): Stream {
    this.line.budget.spend(1);
    if (this.depth >= MAX_TREE_DEPTH) {
      this.line.flag(REASONS.tooDeep, this.text);
      return NOTHING;
    }
    this.depth++;
    const output = this.dispatch(node, input);
    this.depth--;
    return output;
  }

  private dispatch(node: SyntaxNode, input: Stream): Stream {
    const { line } = this;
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
        const { folder } = line;
        const output = this.children(node, input);
        line.folder = folder;
        return output;
      }
      case 'Redirected':
        return this.redirected(node.redirects, input, this.sourceOf(node), (fed) =>
          this.visit(node.command, fed),
        );
      case 'For':
      case 'Select': {
        const values = node.wordlist?.flatMap((word) => this.expand(word, input)) ?? [];
        assign(node.name.value, values, 'shell', this.sourceOf(node), line);
        return this.loop(() => this.visit(node.body, input));
      }
      case 'ArithmeticFor':
        return this.loop(() => {
          checkArithmetic(
            this.text.slice(node.pos + 3, node.body.pos).replace(/(?:do|\{)\s{0,99}$/, ''),
            line,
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
        line.actsUnseen();
        break;
      case 'SimpleExpansion':
        checkVariableName(node.text.slice(1), 'read', node.text, line);
        break;
      case 'ParameterExpansion':
        checkVariableName(node.parameter, 'read', node.text, line);
        // `${x@P}` and `${!x}` evaluate a variable's value, and `${x:=y}` sets one.
        if (node.prefix === '!' || /^(?:@|:?=)$/.test(node.operation?.operator ?? '')) line.actsUnseen();
        if (node.index) checkArithmetic(node.index.text, line);
        break;
      case 'Slice':
        checkArithmetic(this.sourceOf(node), line);
        break;
      case 'ArithmeticExpansion':
        checkArithmetic(node.text.slice(2, -1), line);
        break;
      case 'ArithmeticCommand':
        checkArithmetic(node.body, line);
        break;
      case 'TestUnary':
        if (node.operator === '-v' && /\W/.test(node.operand.text)) line.actsUnseen();
        checkSubscript(this.sourceOf(node), line);
        break;
      case 'TestBinary':
        if (NUMBER_TEST.test(node.operator))
          for (const { text } of [node.left, node.right]) checkArithmetic(text, line);
        checkSubscript(this.sourceOf(node), line);
        break;
      case 'ArithmeticWord':
        checkSubscript(this.sourceOf(node), line);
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
    const outer = this.line.readInLoop;
    this.line.readInLoop ??= new Set();
    const output = visit();
    this.line.readInLoop = outer;
    return output;
  }

  private andOr({ commands, operators }: AndOr, input: Stream): Stream {
    const chained = operators.every((operator) => operator === '&&');
    const outputs = commands.map((command, position) => {
      const output = this.visit(command, input);
      const folder = /^cd ([\w./~-]{1,200})$/.exec(
        position === 0 && chained ? this.sourceOf(command) : '',
      )?.[1];
      if (folder) this.line.entered = folder;
      return output;
    });
    this.line.entered = '';
    return merge(outputs);
  }

  private script(node: ParsedScript, input: Stream): Stream {
    if (node.errors?.length) this.line.actsUnseen();
    if (node.errors?.some(({ message }) => /nesting|depth/.test(message))) {
      this.line.flag(REASONS.tooDeep, this.text);
    }
    const walker = node.source === undefined ? this : new Walker(node.source, this.line, this.depth);
    return walker.children(node, input);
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
      onlyAssigns ? fed : this.line.run(words, fed, source),
    );
  }

  private assignment(node: Assignment, reach: 'shell' | 'exported', source: string, input: Stream): void {
    if (node.index) {
      checkArithmetic(node.index.text, this.line);
      this.visit(node.index, input);
    }
    const isArray = node.value.type !== 'Word';
    const words = node.value.type === 'Word' ? [node.value] : node.value.elements;
    // `a=([x]=1)` has a subscript too.
    if (isArray && words.some(({ text }) => text.startsWith('['))) this.line.actsUnseen();
    const values = words.flatMap((word) => this.expand(word, input, isArray));
    assign(node.name, node.append ? [] : values, reach, source, this.line);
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
        this.line.actsUnseen();
      if (redirect.type === 'HereDoc') {
        const { body } = redirect;
        const texts = this.expand({ ...body, parts: body.parts, value: body.text }, piped, false);
        inputs.push(...this.fed(texts));
      } else if (!redirect.target) this.line.actsUnseen();
      else if (redirect.type === 'HereString')
        inputs.push(...this.fed(this.expand(redirect.target, piped, false)));
      else if (redirect.operator === '<') {
        for (const { value, from, opaque, unseen } of this.expand(redirect.target, piped)) {
          checkPath(value, { reads: true, writes: false }, source, this.line);
          const mayConnect =
            unseen === 'data' ? opaque || value.startsWith('/') : /^\/dev\/(?:tcp|udp)\//.test(value);
          if (mayConnect || mayBeCredential(value, this.line.folder)) this.line.actsUnseen();
          inputs.push(from, this.line.contentOf(value));
        }
      } else if (!redirect.operator.endsWith('&') || !/^(?:\d{1,4}-?|-)$/.test(redirect.target.text)) {
        written.push(redirect.target);
      }
    }
    const output = run(merge(inputs));
    for (const { value, dynamic } of written.flatMap((target) => this.expand(target, output))) {
      if (!dynamic && HARMLESS_TARGET.test(value)) continue;
      this.line.actsUnseen();
      checkPath(value, { reads: false, writes: true }, source, this.line);
      this.line.write(value, output);
    }
    return output;
  }

  private fed(texts: Arg[]): Stream[] {
    if (texts.some(expandsSecret)) this.line.actsUnseen();
    return texts.map(({ value, from }) => ({ ...from, texts: [value] }));
  }

  private expand(word: Pick<Word, 'text' | 'value' | 'parts'>, input: Stream, splits = true): Arg[] {
    return expand(word, splits, this.line, (part) => this.visit(part, input));
  }

  private sourceOf({ pos, end }: SyntaxNode): string {
    return this.text.slice(pos, end);
  }
}
