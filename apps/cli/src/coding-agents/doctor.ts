import { diagnose, type Finding, gatedAgents, installedAgents } from '@holdpoint/coding-agents';
import type { CodingAgent } from '@holdpoint/coding-agents/agents';
import { bad, good, line, strong, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, EXIT, outputOf } from '../frame';

const LABELS = { ok: good('ok  '), warning: warning('note'), failed: bad('FAIL') };

export async function runDoctor(only: CodingAgent | undefined, cli: Command): Promise<void> {
  const output = outputOf(cli);
  const findings: (Finding & { codingAgent?: string })[] = [];
  const report = (finding: Finding, codingAgent?: string) => {
    findings.push({ codingAgent, ...finding });
    if (!output.json)
      output.result(null, [line(LABELS[finding.status], ` ${finding.check}: `, finding.detail)]);
  };

  const gated = only ? [only] : await gatedAgents();
  for (const codingAgent of gated) {
    if (!output.json) output.result(null, [line(strong(codingAgent.title))]);
    for await (const finding of diagnose(codingAgent, () => connect(cli))) report(finding, codingAgent.name);
    if (!output.json && !only) output.result(null, [line()]);
  }
  if (gated.length === 0)
    report({
      check: 'Settings',
      status: 'failed',
      detail: 'No coding agent has the hooks. Run `holdpoint setup`.',
    });
  for (const { name, title } of only ? [] : installedAgents().filter((each) => !gated.includes(each))) {
    const detail = `${title} is installed, but has no hooks. Run \`holdpoint setup ${name}\`.`;
    report({ check: 'Not gated', status: 'warning', detail }, name);
  }
  const ok = findings.every(({ status }) => status !== 'failed');
  if (output.json) output.result({ ok, findings }, []);
  if (!ok) process.exitCode = EXIT.configuration;
}
