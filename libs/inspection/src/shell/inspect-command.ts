// Judges one simple command: its danger, whether it only reads, and what it runs in turn.
import { isProjectTool, noteCommand } from '../effects/command';
import { noteScript } from '../effects/projects';
import { resolvePath } from '../paths';
import { REASONS } from '../tables/reasons';
import { inspectBuiltin } from './builtins';
import { inspectCode, inspectProgram, runFile } from './code';
import { type Arg, changesFolder, commandOf, NOTHING, type Stream } from './command';
import { dangersOf } from './dangers';
import { checkFiles } from './files';
import { inspectFind } from './find';
import type { Walk } from './walk';
import { outputOf } from './output';
import { asksForHelp, isSystemProgram, onlyReads } from './reading';
import { scopeOf } from './scope';
import { mayShowSecrets } from './secrets';
import { inspectWindowsShell } from './windows';
import { suspectWrapper, unwrap } from './wrappers';

export function inspectCommand([name, ...args]: Arg[], input: Stream, source: string, walk: Walk): Stream {
  if (!name) return NOTHING;
  const characters = args.reduce(
    (sum, { value }) => sum + value.length + walk.folder.length,
    name.value.length,
  );
  walk.budget.spend(1 + args.length + input.texts.length + input.paths.length, characters);
  const command = commandOf(name, args, input, source);

  if (name.from.origin) walk.flag(REASONS[name.from.origin], source);
  if (/^\/(?:usr\/)?s?bin\/[\w.-]{0,64}[*?[]/.test(name.value)) walk.flag(REASONS.globbedProgram, source);
  if (name.value.includes('/')) runFile(name, 'shell', command, walk);
  if (asksForHelp(command)) {
    walk.record({ reads: isSystemProgram(name), scope: null });
    if (!isSystemProgram(name)) noteCommand(command, false, walk);
    return NOTHING;
  }
  for (const danger of dangersOf(command, walk.entered, walk.effects.places.root.toLowerCase()))
    walk.flag(danger, source);

  const output = unwrap(command, walk) ?? inspectWindowsShell(command, walk) ?? inspectCode(command, walk);
  if (output) {
    if (isSystemProgram(name)) return output;
    walk.acts();
    if (!isProjectTool(name, walk.effects))
      noteScript({ ...command, program: '', args: [] }, walk.effects, walk);
    return output;
  }
  const reads = isSystemProgram(name) && onlyReads(command);
  checkFiles(command, reads, walk);
  inspectBuiltin(command, walk);
  if (command.program === 'awk' && !reads) inspectProgram(command.operands[0]?.value ?? '', source, walk);
  // A grant for `cat` or `kubectl get` is not meant to cover secrets.
  const secret = reads && mayShowSecrets(command, walk.folder);
  if (secret) walk.mayShowSecret(secret);
  if (!reads) suspectWrapper(command, walk);
  noteCommand(command, reads, walk);
  walk.record({ reads, scope: scopeOf(command) });
  if (changesFolder(command)) {
    walk.entered = '';
    walk.folder = resolvePath(command.operands[0]?.value ?? '~', walk.folder);
  }
  return command.program === 'find' || command.program === 'fd'
    ? inspectFind(command, walk)
    : outputOf(command, walk);
}
