// Judges one simple command: its danger, whether it only reads, and what it runs in turn.
import { resolvePath } from '../paths';
import { REASONS } from '../tables/reasons';
import { inspectBuiltin } from './builtins';
import { inspectCode, inspectProgram, runFile } from './code';
import { type Arg, commandOf, NOTHING, type Stream } from './command';
import { dangersOf } from './dangers';
import { checkFiles } from './files';
import { inspectFind } from './find';
import type { Line } from './line';
import { outputOf } from './output';
import { asksForHelp, isSystemProgram, onlyReads } from './reading';
import { scopeOf } from './scope';
import { mayShowSecrets } from './secrets';
import { unwrap } from './wrappers';

export function inspectCommand([name, ...args]: Arg[], input: Stream, source: string, line: Line): Stream {
  if (!name) return NOTHING;
  const characters = args.reduce(
    (sum, { value }) => sum + value.length + line.folder.length,
    name.value.length,
  );
  line.budget.spend(1 + args.length + input.texts.length + input.paths.length, characters);
  const command = commandOf(name, args, input, source);

  if (name.from.origin) line.flag(REASONS[name.from.origin], source);
  if (/^\/(?:usr\/)?s?bin\/[\w.-]{0,64}[*?[]/.test(name.value)) line.flag(REASONS.globbedProgram, source);
  if (name.value.includes('/')) runFile(name, 'shell', command, line);
  if (asksForHelp(command)) {
    line.record({ reads: isSystemProgram(name), scope: null });
    return NOTHING;
  }
  for (const danger of dangersOf(command, line.entered)) line.flag(danger, source);

  const output = unwrap(command, line) ?? inspectCode(command, line);
  if (output) {
    if (!isSystemProgram(name)) line.actsUnseen();
    return output;
  }
  const reads = isSystemProgram(name) && onlyReads(command);
  checkFiles(command, reads, line);
  inspectBuiltin(command, line);
  if (command.program === 'awk' && !reads) inspectProgram(command.operands[0]?.value ?? '', source, line);
  // A grant for `cat` or `kubectl get` is not meant to cover secrets.
  if (reads && mayShowSecrets(command, line.folder)) line.actsUnseen();
  line.record({ reads, scope: scopeOf(command) });
  if (['cd', 'pushd', 'popd'].includes(command.program)) {
    line.entered = '';
    line.folder = resolvePath(command.operands[0]?.value ?? '~', line.folder);
  }
  return command.program === 'find' || command.program === 'fd'
    ? inspectFind(command, line)
    : outputOf(command, line);
}
