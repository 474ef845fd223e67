// Commands that run another command.
import { noteWrapped } from '../effects/wrapped';
import { mayBeCredential } from '../paths';
import { WORTH_WRAPPING } from '../tables/effects/files';
import { COMMAND_OPTIONS, type Wrapper, WRAPPERS } from '../tables/wrappers';
import { NO_SUBCOMMANDS } from '../tables/scopes';
import { list } from '../text';
import { type Arg, type Command, hasOption, literal, merge, NOTHING, type Stream, valuesOf } from './command';
import { runText } from './code';
import { checkPath } from './files';
import { fillIn } from './find';
import { READING } from './reading';
import type { Walk } from './walk';
import { CommandTable } from './command-table';
import { assign, checkVariableName } from './variables';

export const WRAPPING = new CommandTable(WRAPPERS.map((wrapper) => [wrapper.commands, wrapper]));
const MARKER_OPTION = /^-[0rt]{0,3}[IJ]/;
const HOOKS = new CommandTable(Object.entries(COMMAND_OPTIONS));

/** Reads what a wrapper runs and returns its output. Undefined if the command is to be judged as itself. */
export function unwrap(command: Command, walk: Walk): Stream | undefined {
  const { source } = command;
  for (const { entry: names } of HOOKS.matches(command)) {
    for (const arg of valuesOf(command, ...list(names))) {
      // As in `git -c alias.x='!…'`, `ssh -o ProxyCommand=…` and `commands=["…"]`.
      const plain = arg.value.replace(/^[\w.-]{1,100}=!?|^\{"commands": ?/, '');
      const value = plain.startsWith('["') ? plain.slice(2).replace(/", ?"|"\]\}?$/g, '\n') : plain;
      walk.actsUnseen();
      walk.suspect(source, () => runText({ ...arg, value }, NOTHING, source, walk));
    }
  }
  for (const { entry: wrapper, start } of WRAPPING.matches(command)) {
    if (list(wrapper.lookup ?? '').includes(command.args[0]?.value ?? '')) continue;
    const { own, inner, isGuess } = split(command.args.slice(start), wrapper, source, walk);
    if (wrapper.effect === 'unsure') {
      if (inner.length > 0) walk.suspect(source, () => runInner(inner, own, wrapper, command, walk));
      continue;
    }
    if (inner.length === 0 && !wrapper.opensShell) continue;
    const hasOneMarker = own.filter((word) => MARKER_OPTION.test(word)).length <= 1;
    const reads = wrapper.effect === 'none' && own.every((word) => isHarmless(word, wrapper)) && hasOneMarker;
    walk.record({ reads, scope: null });
    if (wrapper.effect === 'none' ? !reads : isGuess) walk.effects.unknown();
    return noteWrapped(wrapper, command, command.args.slice(start, start + own.length), inner, walk, () =>
      walk.wrapped(source, () => runInner(inner, own, wrapper, command, walk)),
    );
  }
  return undefined;
}

/** No list has every wrapper. A program that is given a well-known one's name first, or after `--`, may run it. */
export function suspectWrapper({ program, args, operands, input, source }: Command, walk: Walk): void {
  const [first, second] = operands;
  const starts = [
    (/^(?:exec|run|proxy|shell)$/.test(first?.value ?? '') ? second : first)?.index ?? args.length,
    args.findIndex(({ value }) => /^(?:--|-c|--command)$/.test(value)) + 1 || args.length,
  ];
  const start = starts.find((index) => index < args.length - 1 && WORTH_WRAPPING.has(args[index]!.value));
  if (start === undefined) return;
  if (
    WORTH_WRAPPING.has(program) ||
    WRAPPING.knows(program) ||
    READING.knows(program) ||
    NO_SUBCOMMANDS.has(program)
  )
    return;
  walk.wrapped(source, () => walk.run(args.slice(start), input, source));
}

const isHarmless = (word: string, { harmless }: Wrapper) =>
  !word.startsWith('-') ||
  word === '--' ||
  harmless?.test(word.startsWith('--') ? (word.split('=', 1)[0] ?? '') : word);

/** How many of the next words an option takes. Undefined if the table does not know it, or a letter of it. */
function valuesAfter(word: string, wrapper: Wrapper): number | undefined {
  const [valued, switches] = [list(wrapper.valued ?? ''), list(wrapper.switches ?? '')];
  const name = word.split('=', 1)[0] ?? '';
  if (valued.includes(name)) return name === word ? 1 : 0;
  if (word === '--' || switches.includes(name)) return 0;
  const letters = word.slice(1).split('');
  const end = letters.findIndex((letter) => !switches.includes(`-${letter}`));
  if (end < 0) return letters.length > 0 ? 0 : undefined;
  if (!valued.includes(`-${letters[end]}`)) return undefined;
  return end === letters.length - 1 ? 1 : 0;
}

/** For an option that the table does not know, so that what follows can still be searched for danger. */
function likelyTakesValue(word: string, { runs, valued = '' }: Wrapper): boolean {
  const isLong = word.startsWith('--');
  if (runs === 'container') return !word.includes('=') && (isLong || word.length <= 4);
  return !isLong && list(valued).includes(`-${word.slice(-1)}`);
}

/** Tells the wrapper's own words from the command that it runs. Past an unknown option, that is a guess. */
function split(args: Arg[], wrapper: Wrapper, source: string, walk: Walk) {
  let isGuess = false;
  const dashes = wrapper.afterDashes ? args.findIndex(({ value }) => value === '--') : -1;
  let toSkip = wrapper.skip ?? 0;
  let index = dashes + 1;
  for (let arg = args[index]; arg && dashes < 0; arg = args[++index]) {
    const variable = /^(\w{1,200})=/.exec(arg.value)?.[1];
    if (arg.value.startsWith('-')) {
      const values = valuesAfter(arg.value, wrapper);
      isGuess ||= values === undefined;
      index += values ?? Number(likelyTakesValue(arg.value, wrapper));
    } else if (variable && wrapper.assigns) {
      assign(variable, [{ ...arg, value: arg.value.slice(variable.length + 1) }], 'exported', source, walk);
    } else if (toSkip-- <= 0) break;
  }
  const own = args.slice(0, index);
  for (const { value, opaque, loose } of own) {
    if (opaque || loose || (wrapper.appendsInput && mayBeCredential(value, walk.folder))) walk.actsUnseen();
    checkVariableName(value, 'set', source, walk);
    // `xargs -a FILE` shows the file. The others only sign in with the files that they are given.
    const access = { reads: wrapper.appendsInput === true, writes: false };
    if (/[./]/.test(value))
      checkPath(value.replace(/^(?:-a|--[\w-]{1,40}=)/, '').split(':', 1)[0] ?? '', access, source, walk);
  }
  return { own: own.map(({ value }) => value), inner: args.slice(index), isGuess };
}

function runInner(inner: Arg[], own: string[], wrapper: Wrapper, command: Command, walk: Walk): Stream {
  const { input, source } = command;
  if (inner.length === 0) {
    const opens = command.program !== 'sudo' || hasOption(command, '-s', '-i', '--shell', '--login');
    return opens ? walk.run([literal('sh')], input, source) : NOTHING;
  }
  if (wrapper.scripts) return merge(inner.map((script) => runText(script, input, source, walk)));
  const words = wrapper.appendsInput ? withInput(inner, own, command, walk) : inner;
  const fed = wrapper.appendsInput ? NOTHING : input;
  if (!wrapper.joins && !/\s/.test(inner[0]?.value ?? '')) return walk.run(words, fed, source);

  if (!wrapper.joins) walk.actsUnseen();
  if (words.length > 1 && words.some(({ value }) => /\s/.test(value))) {
    walk.suspect(source, () => walk.run(words, fed, source));
  }
  const script: Arg = {
    ...literal(words.map(({ value }) => value).join(' ')),
    dynamic: words.some(({ dynamic, unseen }) => dynamic || unseen),
    from: words[0]?.from ?? NOTHING,
  };
  return runText(script, fed, source, walk);
}

/** `xargs` and `parallel` add what they read, or what follows `:::`, to the command. */
function withInput(inner: Arg[], own: string[], { input }: Command, walk: Walk): Arg[] {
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
    walk,
  );
  // The added words may be options, even after `find`: a name can hold a space, and a filter can rewrite it.
  return words.map((word) =>
    word.bulk ? { ...word, opaque: true, unseen: 'data', from: { ...NOTHING, origin: input.origin } } : word,
  );
}
