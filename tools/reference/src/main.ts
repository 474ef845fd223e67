// `npm run generate` writes the files that are made from the code. With --check it only compares them.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { asyncApiDocument } from './asyncapi';
import { currentSurface } from './current-surface';
import { deployFiles } from './deploy/files';
import { settingsPage, settingsSections, variablesOfServices } from './settings';
import { Surface } from './surface';

const ROOT = join(__dirname, '../../../..');
const SURFACE = 'apps/e2e/src/compatibility/surface.txt';
const SURFACE_HEAD = '# What others may depend on. Written by `npm run generate`; see CONTRIBUTING.md.\n';

const stored = (file: string) => (existsSync(join(ROOT, file)) ? readFileSync(join(ROOT, file), 'utf8') : '');

async function formatted(file: string, text: string): Promise<[string, string]> {
  const filepath = join(ROOT, file);
  return [file, await format(text, { ...(await resolveConfig(filepath)), filepath })];
}

async function generate(): Promise<void> {
  const { values: options } = parseArgs({
    options: { check: { type: 'boolean' }, breaking: { type: 'boolean' } },
  });
  const settings = await settingsSections();
  const surface = currentSurface(ROOT, settings);

  const breaks = surface.breaks(Surface.parse(stored(SURFACE)));
  if (breaks.length > 0 && !options.breaking) {
    throw new Error(
      `This breaks what others may depend on:\n  ${breaks.join('\n  ')}\n` +
        'Keep the old form beside the new. If no release had it, run: npm run generate -- --breaking',
    );
  }

  const files: [string, string][] = [
    await formatted('docs/operate/settings.md', settingsPage(settings)),
    await formatted('docs/asyncapi.json', JSON.stringify(asyncApiDocument())),
    [SURFACE, SURFACE_HEAD + surface.toString()],
    ...deployFiles(await variablesOfServices(), stored),
  ];
  const stale = files.filter(([file, text]) => stored(file) !== text);
  if (options.check && stale.length > 0) {
    const names = stale.map(([file]) => file).join(', ');
    throw new Error(`The code has moved on from ${names}. To record the change, run: npm run generate`);
  }
  for (const [file, text] of stale) {
    writeFileSync(join(ROOT, file), text);
    console.log(`Wrote ${file}`);
  }
}

generate().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
