// Claude Code's allow rules, for set-up to take over.
import { homedir } from 'node:os';
import type { OwnRule } from '../setup/own-rules';
import {
  anchored,
  mcpIn,
  type OwnSettings,
  type PermissionRule,
  prefixIn,
  projectSettings,
  rulesIn,
  userSettings,
} from './permission-rules';

const PLAIN_COMMAND = /^[\w@./:=+-]+(?: [\w@./:=+-]+)*$/;
const WORDS = '( [^;&|<>()$`\n]*)?';
const WORDS_BUT_NO_PATH = '( [^;&|<>()$`\n/~.]*)?';
/** No second command, but for one that trims the output. */
const ANY_ARGUMENTS = `${WORDS}( 2>&1)?( ?[|] ?(head|tail|grep)${WORDS_BUT_NO_PATH})*`;
const MAX_RULE_LENGTH = 200;
const quoted = (text: string) => JSON.stringify(text);

/** The user's own, and those of the project in this folder. */
export function allowRules(root = process.cwd()): OwnRule[] {
  const user = userSettings();
  const own = (settings: OwnSettings, project?: string) =>
    rulesIn(settings, 'allow').map((rule) => ({
      text: rule.text,
      file: settings.file,
      root: project,
      covers: rule.text.length <= MAX_RULE_LENGTH ? coverOf(rule, settings.base, project) : undefined,
    }));
  const project = projectSettings(root).filter(({ file }) => file !== user.file);
  return [...own(user), ...project.flatMap((settings) => own(settings, root))];
}

function coverOf({ tool, content }: PermissionRule, base: string, root?: string): OwnRule['covers'] {
  const covering = (args: Record<string, string>, when?: string, match: object = { tool }) => ({
    sample: { kind: 'tool' as const, name: tool, args },
    match: { ...match, when },
  });
  const mcp = !content && mcpIn(tool);
  if (mcp) {
    const sample = { kind: 'tool' as const, server: mcp.server, name: mcp.tool ?? 'any', args: {} };
    return { sample, match: { server: mcp.server, tool: mcp.tool ?? '*' } };
  }
  if (tool === 'WebSearch' && !content) return covering({ query: 'any' });
  if (tool === 'WebFetch') {
    const host = content && /^domain:([a-z0-9.-]+)$/.exec(content)?.[1];
    if (host) return covering({ url: `https://${host}/` }, `effect.target == ${quoted(host)}`);
    return content ? undefined : covering({ url: 'https://example.com/' });
  }
  if (!content) return undefined;

  if (tool === 'Bash') {
    const prefix = prefixIn(content);
    const command = prefix ?? content;
    if (!PLAIN_COMMAND.test(command)) return undefined;
    const escaped = command.replace(/[.+]/g, '[$&]');
    const any = `args.command.matches(${quoted(`^${escaped}${ANY_ARGUMENTS}$`)})`;
    return covering({ command }, prefix ? any : `args.command == ${quoted(command)}`);
  }

  const isAnchored = root !== undefined || /^[/~]/.test(content);
  const folder = /^([^*?[\\]+)\/\*\*$/.exec(anchored(content, base, root ?? '/'))?.[1];
  if ((tool !== 'Read' && tool !== 'Edit') || !folder || !isAnchored) return undefined;
  // An effect's target is a folder, written from the home folder where it is inside that.
  const target = `${folder}/`.startsWith(`${homedir()}/`) ? `~${folder.slice(homedir().length)}` : folder;
  const inside = `(effect.target + '/').startsWith(${quoted(`${target}/`)})`;
  const action = `file.action == '${tool === 'Read' ? 'read' : 'edit'}'`;
  return covering({ file_path: `${folder}/any.txt` }, `${action} && ${inside}`, {});
}
