// The files that a call runs, searched for danger. The program that runs them is an effect already, and stands for
// all that they do but what others would feel.
import type { Attachment, Effect } from '@holdpoint/contracts';
import type { Danger } from './findings';
import { inspectProgram } from './shell/code';
import { NOTHING } from './shell/command';
import type { Walk } from './shell/walk';
import { inspectWindowsText } from './shell/windows';
import { dangersOfStatements } from './statements';
import { MANIFEST_DANGERS } from './tables/statements';

const isFelt = ({ kind, target, detail }: Effect) =>
  kind === 'push' || (kind === 'remote' && detail === 'change' && !target.startsWith('the container '));

export function inspectAttachment({ path, content }: Attachment, walk: Walk): void {
  if (content === undefined) return;
  const interpreter = /^#!.{0,200}/.exec(content)?.[0] ?? '';
  const is = (extensions: RegExp) => interpreter === '' && extensions.test(path);
  const flag = (dangers: Danger[]) => dangers.forEach((danger) => walk.findings.add(danger, path));
  let found: Effect[] = [];
  walk.begin(content).suspect(path, () => {
    if (is(/\.(?:sql|psql|ddl|cql)$/i)) flag(dangersOfStatements('sql', content));
    else if (is(/\.(?:ya?ml|json|tf|tfplan)$/i))
      flag(MANIFEST_DANGERS.filter(({ pattern }) => pattern.test(content)));
    else if (is(/\.(?:ps1|bat|cmd)$/i)) inspectWindowsText(content, path, walk);
    else if (
      is(/\.(?:py|[cm]?[jt]sx?|rb|pl|php|lua|r)$/i) ||
      /python|node|bun|deno|tsx|ruby|perl|php|\buv\b/.test(interpreter)
    ) {
      inspectProgram(content, path, walk);
    } else {
      // The name says nothing, so it may be fed to a shell or to a database.
      if (interpreter === '' && !/\.(?:ba|z)?sh$/.test(path)) flag(dangersOfStatements('sql', content));
      found = walk.effects.apart(() => walk.script(content, NOTHING));
    }
    return NOTHING;
  });
  walk.effects.keep(found.filter(isFelt));
}
