// A hook's `allow` lifts Copilot's own deny rules, and no event names them. They are flags, but for a list of URLs.
import { readFileSync } from 'node:fs';

function processOf(pid: number): { parent: number; words: string } {
  if (process.platform === 'linux') {
    const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
    const parent = Number(/^PPid:\s*(\d+)/m.exec(read('status'))?.[1]);
    return { parent, words: read('cmdline').replaceAll('\0', ' ') };
  }
  // An import would load it at the start of every agent's hook.
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  const words = execFileSync('/bin/ps', ['-wwo', 'ppid=,args=', '-p', String(pid)], { encoding: 'utf8' });
  return { parent: parseInt(words), words };
}

/** Copilot's is among them, behind a shell or two. */
export function commandLinesAbove(): string[] {
  const lines = [];
  try {
    for (let pid = process.ppid; pid > 0;) {
      const { parent, words } = processOf(pid);
      lines.push(words);
      pid = parent;
    }
  } catch {
    // Another user's process may be hidden, and Copilot is this user's.
  }
  return lines;
}

/** Only a rule for a program that the call does not name is known not to refuse it. */
export function mayRefuse(commandLine: string, call: string): boolean {
  const rest = commandLine.replace(/shell\(([\w.-]+)(?:[ :][^()]*)?\)/g, (rule, program: string) =>
    call.includes(program) ? rule : '',
  );
  return /--deny-(?:tool|url)[\s=,'"]+[^\s=,'"-]/.test(rest);
}

export function deniesUrls(settingsFile: string): boolean {
  try {
    return /"denied_?urls"\s*:\s*\[\s*[^\s\]]/i.test(readFileSync(settingsFile, 'utf8'));
  } catch {
    return false;
  }
}
