import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import ts from 'typescript';
import type { Surface } from './surface';

/** The names that each entry point of the client exports, types too, and the public members of its classes. */
export function addClient(surface: Surface, root: string): void {
  const read = <T>(file: string) => JSON.parse(readFileSync(join(root, file), 'utf8')) as T;
  const { name, exports } = read<{ name: string; exports: object }>('libs/client/package.json');
  const { compilerOptions } = read<{ compilerOptions: { paths: Record<string, [string]> } }>(
    'tsconfig.base.json',
  );
  const entries = Object.keys(exports).map((subpath) => posix.join(name, subpath));
  const fileOf = (entry: string) => join(root, compilerOptions.paths[entry]![0]);

  const { options } = ts.convertCompilerOptionsFromJson(compilerOptions, root);
  // Names need neither the standard library's types nor the frameworks', which take seconds to read.
  const host = {
    ...ts.createCompilerHost(options),
    getCurrentDirectory: () => root,
    fileExists: (file: string) => !file.startsWith(join(root, 'node_modules')) && ts.sys.fileExists(file),
  };
  const program = ts.createProgram(
    entries.map(fileOf),
    { ...options, pathsBasePath: root, noLib: true, types: [] },
    host,
  );
  const checker = program.getTypeChecker();

  for (const entry of entries) {
    const module = checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry))!)!;
    for (const exported of checker.getExportsOfModule(module)) {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const isTypeOnly = exported.declarations?.some(ts.isTypeOnlyImportOrExportDeclaration);
      const thing = `export ${entry} ${exported.name}`;
      surface.add(thing, !isTypeOnly && (symbol.flags & ts.SymbolFlags.Value) !== 0 && 'value');
      if (!(symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface))) continue;
      for (const member of checker.getDeclaredTypeOfSymbol(symbol).getProperties().filter(isPublic))
        surface.add(`${thing}.${member.name}`);
    }
  }
}

const isPublic = ({ name, valueDeclaration }: ts.Symbol) =>
  !/^(#|__)/.test(name) &&
  !(
    valueDeclaration &&
    ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.NonPublicAccessibilityModifier
  );
