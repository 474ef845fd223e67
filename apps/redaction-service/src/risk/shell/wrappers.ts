// Commands that run another command.
import { mayBeCredential } from '../paths';
import { COMMAND_OPTIONS, type Wrapper, WRAPPERS } from '../tables/wrappers';
import { list } from '../text';
import { type Arg, type Command, hasOption, literal, merge, NOTHING, type Stream, valuesOf } from './command';
import { runText } from './code';
import { checkPath } from './files';
import { fillIn } from './find';
import type { Line } from './line';
import { indexByProgram, mightMatch } from './pattern';
import { assign, checkVariableName } from './variables';

const BY_PROGRAM = indexByProgram(WRAPPERS.map((wrapper) => [wrapper.commands, wrapper]));
const MARKER_OPTION = /^-[0rt]{0,3}[IJ]/;
const HOOKS = indexByProgram(Object.entries(COMMAND_OPTIONS));

/** Reads what a wrapper runs and returns its output. Undefined if the command is to be judged as itself. */
export function unwrap(command: Command, line: Line): Stream | undefined {
  const { program, source } = command;
  for (const [pattern, names] of HOOKS.get(program) ?? []) {
    if (mightMatch(pattern, command) === undefined) continue;
    for (const arg of valuesOf(command, ...list(names))) {
      // As in `git -c alias.x='!…'`, `ssh -o ProxyCommand=…` and `commands=["…"]`.
      const plain = arg.value.replace(/^[\w.-]{1,100}=!?|^\{"commands": ?/, '');
      const value = plain.startsWith('["') ? plain.slice(2).replace(/", ?"|"\]\}?$/g, '\n') : plain;
      line.actsUnseen();
      line.suspect(source, () => runText({ ...arg, value }, NOTHING, source, line));
    }
  }
  for (const [pattern, wrapper] of BY_PROGRAM.get(program) ?? []) {
    const start = mightMatch(pattern, command);
    if (start === undefined || list(wrapper.lookup ?? '').includes(command.args[0]?.value ?? '')) continue;
    const { own, inner } = split(command.args.slice(start), wrapper, source, line);
    if (wrapper.effect === 'unsure') {
      if (inner.length > 0) line.suspect(source, () => runInner(inner, own, wrapper, command, line));
      continue;
    }
    if (inner.length === 0 && !wrapper.opensShell) continue;
    const hasOneMarker = own.filter((word) => MARKER_OPTION.test(word)).length <= 1;
    line.record({
      reads: wrapper.effect === 'none' && own.every((word) => isHarmless(word, wrapper)) && hasOneMarker,
      scope: null,
    });
    return line.wrapped(source, () => runInner(inner, own, wrapper, command, line));
  }
  return undefined;
}

const isHarmless = (word: string, { harmless }: Wrapper) =>
  !word.startsWith('-') ||
  word === '--' ||
  harmless?.test(word.startsWith('--') ? (word.split('=', 1)[0] ?? '') : word);

/** Tells the wrapper's own words from the command that it runs. */
function split(args: Arg[], wrapper: Wrapper, source: string, line: Line): { own: string[]; inner: Arg[] } {
  const [valued, switches] = [list(wrapper.valued ?? ''), wrapper.switches && list(wrapper.switches)];
  const takesValue = (word: string) => {
    const name = word.startsWith('--') ? word : `-${word.slice(-1)}`;
    if (switches)
      return !word.includes('=') && !switches.includes(name) && (word.length <= 4 || name === word);
    return (
      valued.includes(name) && (name === word || word.length === 2 || !valued.includes(word.slice(0, 2)))
    );
  };
  const dashes = wrapper.afterDashes ? args.findIndex(({ value }) => value === '--') : -1;
  let toSkip = wrapper.skip ?? 0;
  let index = dashes + 1;
  for (let arg = args[index]; arg && dashes < 0; arg = args[++index]) {
    const variable = /^(\w{1,200})=/.exec(arg.value)?.[1];
    if (arg.value.startsWith('-')) index += arg.value !== '--' && takesValue(arg.value) ? 1 : 0;
    else if (variable && wrapper.assigns) {
      assign(variable, [{ ...arg, value: arg.value.slice(variable.length + 1) }], 'exported', source, line);
    } else if (toSkip-- <= 0) break;
  }
  const own = args.slice(0, index);
  for (const { value, opaque, loose } of own) {
    if (opaque || loose || (wrapper.appendsInput && mayBeCredential(value, line.folder))) line.actsUnseen();
    checkVariableName(value, 'set', source, line);
    // `xargs -a FILE` shows the file. The others only sign in with the files that they are given.
    const access = { reads: wrapper.appendsInput === true, writes: false };
    if (/[./]/.test(value))
      checkPath(value.replace(/^(?:-a|--[\w-]{1,40}=)/, '').split(':', 1)[0] ?? '', access, source, line);
  }
  return { own: own.map(({ value }) => value), inner: args.slice(index) };
}

function runInner(inner: Arg[], own: string[], wrapper: Wrapper, command: Command, line: Line): Stream {
  const { input, source } = command;
  if (inner.length === 0) {
    const opens = command.program !== 'sudo' || hasOption(command, '-s', '-i', '--shell', '--login');
    return opens ? line.run([literal('sh')], input, source) : NOTHING;
  }
  if (wrapper.scripts) return merge(inner.map((script) => runText(script, input, source, line)));
  const words = wrapper.appendsInput ? withInput(inner, own, command, line) : inner;
  const fed = wrapper.appendsInput ? NOTHING : input;
  if (!wrapper.joins && !/\s/.test(inner[0]?.value ?? '')) return line.run(words, fed, source);

  if (!wrapper.joins) line.actsUnseen();
  if (words.length > 1 && words.some(({ value }) => /\s/.test(value))) {
    line.suspect(source, () => line.run(words, fed, source));
  }
  const script: Arg = {
    ...literal(words.map(({ value }) => value).join(' ')),
    dynamic: words.some(({ dynamic, unseen }) => dynamic || unseen),
    from: words[0]?.from ?? NOTHING,
  };
  return runText(script, fed, source, line);
}

/** `xargs` and `parallel` add what they read, or what follows `:::`, to the command. */
function withInput(inner: Arg[], own: string[], { input }: Command, line: Line): Arg[] {
  const separator = inner.findIndex(({ value }) => value === ':::');
  const listed = separator < 0 ? [] : inner.slice(separator + 1).map(({ value }) => value);
  const known = [...input.paths, ...listed, ...input.texts.flatMap(list)];
  const position = own.findIndex((word) => MARKER_OPTION.test(word));
  const marker = position < 0 ? '{}' : own[position]?.replace(MARKER_OPTION, '') || own[position + 1] || '{}';
  const words = fillIn(
    separator < 0 ? inner : inner.slice(0, separator),
    marker,
    known.length ? known : ['…'],
    true,
    line,
  );
  // The added words may be options, even after `find`: a name can hold a space, and a filter can rewrite it.
  return words.map((word) =>
    word.bulk ? { ...word, opaque: true, unseen: 'data', from: { ...NOTHING, origin: input.origin } } : word,
  );
}

export const isWrapper = (program: string): boolean => BY_PROGRAM.has(program);
