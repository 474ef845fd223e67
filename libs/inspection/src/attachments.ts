// The files that a call runs, searched for danger. They add no effect: the program that runs them is one already.
import type { Attachment } from '@holdpoint/contracts';
import { inspectProgram } from './shell/code';
import { NOTHING } from './shell/command';
import type { Walk } from './shell/walk';
import { inspectWindowsText } from './shell/windows';
import { dangersOfStatements } from './statements';
import { MANIFEST_DANGERS } from './tables/statements';

export function inspectAttachment({ path, content }: Attachment, walk: Walk): void {
  if (content === undefined) return;
  const interpreter = /^#!.{0,200}/.exec(content)?.[0] ?? '';
  const is = (extensions: RegExp) => interpreter === '' && extensions.test(path);
  walk.begin(content).suspect(path, () => {
    if (is(/\.(?:sql|psql|ddl|cql)$/i)) {
      for (const danger of dangersOfStatements('sql', content)) walk.findings.add(danger, path);
    } else if (is(/\.(?:ya?ml|json|tf|tfplan)$/i)) {
      for (const danger of MANIFEST_DANGERS)
        if (danger.pattern.test(content)) walk.findings.add(danger, path);
    } else if (is(/\.(?:ps1|bat|cmd)$/i)) inspectWindowsText(content, path, walk);
    else if (
      is(/\.(?:py|[cm]?[jt]sx?|rb|pl|php|lua|r)$/i) ||
      /python|node|bun|deno|tsx|ruby|perl|php|\buv\b/.test(interpreter)
    ) {
      inspectProgram(content, path, walk);
    } else {
      // The name says nothing, so it may be fed to a shell or to a database.
      if (interpreter === '' && !/\.(?:ba|z)?sh$/.test(path))
        for (const danger of dangersOfStatements('sql', content)) walk.findings.add(danger, path);
      walk.script(content, NOTHING);
    }
    return NOTHING;
  });
}
