// Shells and interpreters: where their code comes from, and what it plainly does.
import { noteInterpreter, noteModule } from '../effects/interpreters';
import { isDecisionAddress } from '../paths';
import { dangersOfStatements } from '../statements';
import { BASH_ONLY_SYNTAX, CODE_CALLS, INTERPRETERS, READS_LIKE_BASH, SHELLS } from '../tables/interpreters';
import { REASONS } from '../tables/reasons';
import { baseName } from '../text';
import { type Arg, type Command, literal, merge, NOTHING, type Stream } from './command';
import { checkFiles, checkPath } from './files';
import type { Walk } from './walk';
import { assign, checkVariableName } from './variables';

type CodeKind = 'shell' | 'other';

const STANDARD_INPUT = ['-', '/dev/stdin'];
const STRING = /'([^'\n]{1,2000})'|"([^"\n]{1,2000})"|`([^`\n]{1,2000})`/g;

/** Undefined if the command is neither a shell nor an interpreter. */
export function inspectCode(command: Command, walk: Walk): Stream | undefined {
  const { program, args, input, source } = command;
  const isShell = SHELLS.has(program);
  const codeOption = isShell ? /^(?:-[a-zA-Z]{0,8}c[a-zA-Z]{0,8}|--command)$/ : INTERPRETERS.get(program);
  if (!codeOption) return undefined;

  let index = 0;
  let inline = false;
  for (let word = args[0]?.value; word && /^[-+]./.test(word); word = args[++index]?.value) {
    if (word === '-m' && !isShell) break;
    inline ||= codeOption.test(word);
    if (inline && !isShell) {
      index++;
      break;
    }
    if (/^(?:[-+][a-z]{0,8}o|[-+]O|-[WX]|--(?:require|import|loader|rcfile|init-file))$/.test(word)) index++;
  }
  const flags = args.slice(0, index).map(({ value }) => value);
  const [first, ...rest] = args.slice(index);
  const plain = flags.every((flag) => /^(?:-[celuxo]{1,6}|pipefail|--(?:norc|noprofile|login))$/.test(flag));
  const checksSyntax = isShell && flags.join() === '-n';
  const isBash = program === 'bash' || program === 'zsh';
  const understood =
    first !== undefined && READS_LIKE_BASH.has(program) && (isBash || !BASH_ONLY_SYNTAX.test(first.value));
  walk.record({ reads: inline && plain && understood, scope: null });
  const how = checksSyntax ? 'syntax' : inline ? (plain && understood ? 'shown' : 'inline') : 'file';
  noteInterpreter(command, how, flags, first, rest, walk);
  if (checksSyntax) return NOTHING;

  const kind = isShell ? 'shell' : 'other';
  return walk.wrapped(source, () => {
    if (inline && first && isShell) {
      for (const [position, arg] of rest.slice(0, 10).entries())
        assign(`${position}`, [arg], 'shell', source, walk);
      if (rest.length > 1) assign('@', rest.slice(1), 'shell', source, walk);
      const { folders } = walk.effects;
      const output = runText(first, input, source, walk);
      walk.effects.folders = folders;
      return output;
    }
    if (inline && first) {
      runStream({ ...first.from, texts: [first.value] }, kind, command, walk);
      checkFiles(
        { ...command, options: [], operands: command.operands.filter((each) => each.index > index) },
        false,
        walk,
      );
      if (input.origin && CODE_CALLS.evaluates.test(first.value)) walk.flag(REASONS[input.origin], source);
    } else if (!first || STANDARD_INPUT.includes(first.value) || (isShell && flags.includes('-s'))) {
      runStream(input, kind, command, walk);
    } else if (first.value === '-m') noteModule(rest, walk.effects, () => walk.run(rest, input, source));
    else {
      runFile(first, kind, command, walk);
      checkPath(first.value, { reads: true, writes: false }, source, walk);

      // A script is judged by its name and arguments, as if it had been called directly.
      walk.effects.apart(() => walk.run([literal(`./${baseName(first.value)}`), ...rest], input, source));
    }
    return input.origin ? { ...NOTHING, origin: input.origin } : NOTHING;
  });
}

/** Reads an argument as a shell script. */
export function runText(
  { value, dynamic, unseen, from }: Arg,
  input: Stream,
  source: string,
  walk: Walk,
): Stream {
  if (dynamic || unseen) walk.actsUnseen('code');
  if (from.origin) walk.flag(REASONS[from.origin], source);
  return walk.script(value, input);
}

/** A file's code shows only if this call made the file, or if it is a process substitution. */
export function runFile({ value, from }: Arg, kind: CodeKind, command: Command, walk: Walk): void {
  const content = merge([value.startsWith('<(') ? from : NOTHING, walk.contentOf(value)]);
  if (content === NOTHING) return;
  walk.suspect(command.source, () => runStream(content, kind, command, walk));
}

function runStream({ texts, origin }: Stream, kind: CodeKind, { source }: Command, walk: Walk): Stream {
  if (origin) walk.flag(REASONS[origin], source);
  for (const text of texts) {
    if (kind === 'shell') walk.script(text, NOTHING);
    else inspectProgram(text, source, walk);
  }
  return NOTHING;
}

/** Other languages are not parsed. The calls that the code makes say how its strings are to be read. */
export function inspectProgram(code: string, source: string, walk: Walk): void {
  walk.budget.spend(1, code.length);
  const found = [...code.matchAll(STRING)].map((match) => ({ text: match[0].slice(1, -1), at: match.index }));
  const before = (at: number) => code.slice(Math.max(0, at - 80), at);
  const opens = CODE_CALLS.opens.test(code);
  const writes = CODE_CALLS.writes.test(code);
  for (const danger of dangersOfStatements('code', code)) walk.flag(danger, source);
  for (const [name] of code.matchAll(/\bHOLDPOINT_\w/g)) checkVariableName(name, 'read', source, walk);
  if (CODE_CALLS.evaluates.test(code) && CODE_CALLS.fetches.test(code)) walk.flag(REASONS.downloaded, source);

  for (const [position, { text, at }] of found.entries()) {
    walk.budget.spend(1);
    const call = before(at);
    if (CODE_CALLS.spawns.test(call) || code[at] === '`') {
      const listed =
        call.trimEnd().endsWith('[') ||
        /^\s?,\s?['"[]/.test(code.slice(at + text.length + 2, at + text.length + 6));
      const words = found.slice(position, position + 12).map((each) => literal(each.text));
      walk.suspect(source, () => (listed ? walk.run(words, NOTHING, source) : walk.script(text, NOTHING)));
    }
    if (CODE_CALLS.removesTree.test(call) && !CODE_CALLS.removesOne(call, code)) {
      walk.suspect(source, () => walk.run(['rm', '-r', '--', text].map(literal), NOTHING, source));
    }
    if (CODE_CALLS.queries.test(call))
      for (const danger of dangersOfStatements('sql', text)) walk.flag(danger, source);
    if (isDecisionAddress(text)) walk.flag(REASONS.holdpointDecision, source);
    if (opens && !/\s/.test(text) && /[./]/.test(text))
      checkPath(text, { reads: true, writes }, source, walk);
  }
}
