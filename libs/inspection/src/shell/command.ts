// One simple command, with its words sorted into options and operands.
import { LONG_OPTIONS, OPTIONS, PROGRAM_ALIASES } from '../tables/options';
import { baseName } from '../text';

/** What the text shows of the data in a pipe, a file or a substitution. */
export interface Stream {
  texts: string[];
  /** It lists files like these, as `find` does. */
  paths: string[];
  origin?: 'downloaded' | 'decoded';
  /** It is the whole environment, as `env` prints it. */
  dumpsVariables?: boolean;
}

export const NOTHING: Stream = { texts: [], paths: [] };

export const textStream = (text: string): Stream => ({ texts: [text], paths: [] });

export function merge(streams: Stream[]): Stream {
  const known = streams.filter((stream) => stream !== NOTHING);
  if (known.length <= 1) return known[0] ?? NOTHING;
  return {
    texts: [...new Set(known.flatMap(({ texts }) => texts))],
    paths: [...new Set(known.flatMap(({ paths }) => paths))],
    origin: known.find(({ origin }) => origin)?.origin,
  };
}

export interface Arg {
  /** Without quotes. An expansion whose value is not known stays as it was written. */
  value: string;
  /** It holds an expansion, so `value` is a best guess. */
  dynamic: boolean;
  /** It might turn out to be an option. */
  opaque: boolean;
  /** It stands for many files, as in `find -exec` and `xargs`. */
  bulk?: boolean;
  /** It holds file names or other data that this call fetches and the text does not show. */
  unseen?: 'names' | 'data';
  /** It may be empty, so that what is joined to it comes first. */
  vanishes?: boolean;
  /** It may become no word or several, which moves the words after it. */
  loose?: boolean;
  numeric?: boolean;
  /** What its substitutions print. */
  from: Stream;
}

export const literal = (value: string): Arg => ({ value, dynamic: false, opaque: false, from: NOTHING });

export interface Operand extends Arg {
  /** Its index among the arguments. */
  index: number;
  /** The option before it, if that is unknown and so might take it as a value. */
  follows?: string;
}

export interface Option {
  /** In full, if it is an abbreviation of one of the program's `LONG_OPTIONS`. */
  name: string;
  /** As it was written, up to any `=`. For a short option that is its whole word, such as `-rf` or `-delete`. */
  word: string;
  value?: Arg;
  index: number;
  /** The program's entry in the options table lists it. */
  known: boolean;
  /** It may instead be the value of the option before it. */
  disputed?: boolean;
}

export interface Command {
  /** As it was called, with any path. */
  name: Arg;
  /** The name under which the tables know it. */
  program: string;
  args: Arg[];
  options: Option[];
  operands: Operand[];
  input: Stream;
  source: string;
}

const NEW_BRANCH = new Set(['-b']);

function programOf(name: string): string {
  const plain = baseName(name)
    .toLowerCase()
    .replace(/(?:\.exe|\.cmd|@[\w.^~-]{1,40})$/, '')
    .replace(/^(python|pip|ruby|php|perl|lua)[\d.]{1,8}$/, '$1');
  return PROGRAM_ALIASES.get(name) ?? PROGRAM_ALIASES.get(plain) ?? plain;
}

export function commandOf(name: Arg, args: Arg[], input: Stream, source: string): Command {
  const program = programOf(name.value);
  const { valued, switches } = OPTIONS.get(program) ?? {};
  const options: Option[] = [];
  const operands: Operand[] = [];
  let optionsEnded = false;
  let last: Option | undefined;

  for (const [index, arg] of args.entries()) {
    const before = last?.value ? undefined : last;
    last = undefined;
    const wantsValue =
      before !== undefined && valued?.has(before.name) === true && !switches?.has(before.word);
    // One letter takes a value in one subcommand and none in the next, so what looks like an option stays one.
    const disputed =
      wantsValue && /^-[a-z-]/i.test(arg.value) && !(before.name === '-e' && program !== 'git');
    if (wantsValue && !disputed) before.value = arg;
    else if (optionsEnded || !arg.value.startsWith('-') || arg.value === '-') {
      // Spreading an argument takes several times as long.
      const { value, dynamic, opaque, bulk, unseen, vanishes, loose, numeric, from } = arg;
      const follows = before && !before.known ? before.word : undefined;
      operands.push({ value, dynamic, opaque, bulk, unseen, vanishes, loose, numeric, from, index, follows });
    } else if (arg.value === '--') {
      optionsEnded = true;
      const mayBeValue = before ? !switches?.has(before.name) : args[index - 1]?.loose;
      options.push({ name: '--', word: '--', index, known: true, disputed: mayBeValue });
    } else {
      // Elsewhere git's `-b` takes no value.
      const namesBranch = program === 'git' && operands[0]?.value === 'checkout' && /^-b./.test(arg.value);
      for (const [given, attached] of splitOption(arg.value, namesBranch ? NEW_BRANCH : valued)) {
        const name = inFull(given, program);
        const known =
          !disputed && Boolean(valued?.has(name) || switches?.has(name) || switches?.has(arg.value));
        const value = attached === undefined ? undefined : { ...arg, value: attached };
        last = { name, word: arg.value.split('=', 1)[0] ?? '', value, index, known, disputed };
        options.push(last);
      }
    }
  }
  return { name, program, args, options, operands, input, source };
}

/** A prefix that fits several options makes the program fail, so any of them will do. */
const inFull = (given: string, program: string): string =>
  (given.length > 2 && LONG_OPTIONS.get(program)?.find((name) => name.startsWith(given))) || given;

function splitOption(word: string, valued: ReadonlySet<string> | undefined): [string, string | undefined][] {
  const equals = word.indexOf('=');
  const [whole, assigned] = equals < 0 ? [word, undefined] : [word.slice(0, equals), word.slice(equals + 1)];
  if (word.startsWith('--') || (whole.length > 2 && valued?.has(whole))) return [[whole, assigned]];

  const letters = new Map<string, string | undefined>();
  for (let index = 1; index < whole.length; index++) {
    const name = `-${whole.charAt(index)}`;
    if (valued?.has(name))
      return [...letters, [name, word.slice(index + 1).replace(/^=(?=.)/, '') || undefined]];
    letters.set(name, index === whole.length - 1 ? assigned : undefined);
  }
  return [...letters];
}

/** Whether the program may see an option that we do not. */
export function mayHideOption({ args, options }: Command): boolean {
  const dashes = options.find(({ name }) => name === '--');
  return args.some(({ opaque, value }, index) =>
    dashes && index > dashes.index ? dashes.disputed && (opaque || value.startsWith('-')) : opaque,
  );
}

/** Whether the program may also differ with us on which words are operands and which are options' values. */
export const mayBeMisread = (command: Command): boolean =>
  mayHideOption(command) ||
  command.options.some(
    ({ value, index, disputed }) => value && value === command.args[index + 1] && (disputed || value.loose),
  );

/** Whether an argument before this index may turn another word into the subcommand. */
export const mayShift = ({ args }: Command, end: number): boolean =>
  args
    .slice(0, Math.max(end, 0))
    .some(({ loose, dynamic, value }) => loose || value === '--' || (dynamic && /^-[^=]{0,64}$/.test(value)));

export const changesFolder = ({ program }: Command): boolean => ['cd', 'pushd', 'popd'].includes(program);

export const hasOption = ({ options }: Command, ...names: string[]): boolean =>
  options.some(({ name, word }) => names.includes(name) || names.includes(word));

/** The values given to any of these options, whether or not the options table says that they take one. */
export const valuesOf = ({ options, args }: Command, ...names: string[]): Arg[] =>
  options
    .filter(({ name, word }) => names.includes(name) || names.includes(word))
    .map(({ value, index }) => value ?? args[index + 1])
    .filter((value) => value !== undefined);
