import { diagnose, type Finding } from '@holdpoint/coding-agents';
import { CODING_AGENTS } from '@holdpoint/coding-agents/agents';
import { bad, good, line, warning } from '@holdpoint/console';
import type { Command } from 'commander';
import { connect, EXIT, outputOf } from '../frame';

const LABELS = { ok: good('ok  '), warning: warning('note'), failed: bad('FAIL') };

export async function runDoctor(cli: Command): Promise<void> {
  const output = outputOf(cli);
  const findings: Finding[] = [];
  for (const codingAgent of CODING_AGENTS) {
    for await (const finding of diagnose(codingAgent, () => connect(cli))) {
      findings.push(finding);
      if (!output.json)
        output.result(null, [line(LABELS[finding.status], ` ${finding.check}: `, finding.detail)]);
    }
  }
  const ok = findings.every(({ status }) => status !== 'failed');
  if (output.json) output.result({ ok, findings }, []);
  if (!ok) process.exitCode = EXIT.configuration;
}
