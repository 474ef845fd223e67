import type { Gate, Holdpoint } from '@holdpoint/client';
import { askSummary, awaited, bad, faint, good, idOf, line, resolveGate } from '@holdpoint/console';
import type { ReassignmentRequest, Reassignments } from '@holdpoint/contracts';
import type { Command } from 'commander';
import { CliError, collect, connect, examples, EXIT, names, outputOf, wholeNumber } from '../frame';

/** The most that one request takes. */
const AT_ONCE = 500;

interface Options {
  to: string[];
  reason: string;
  quorum?: number;
  stuck?: boolean;
}

export function addReassignCommand(program: Command): void {
  program
    .command('reassign')
    .description('Hand gates to other approvers')
    .argument('[id...]', "Each gate's id, or enough of its start to match only one")
    .option('--stuck', 'Every gate that nobody can approve, as `approvals stuck` lists them')
    .requiredOption('--to <name...>', 'People or groups', names)
    .requiredOption('--reason <text>', 'Goes into the log')
    .option('--quorum <number>', "How many must approve (default: each gate's own)", wholeNumber)
    .addHelpText(
      'after',
      examples(
        'holdpoint reassign k3f9 --to on-call --reason "the owner is away"',
        'holdpoint reassign --stuck --to sre --reason "the payments group is gone"',
      ),
    )
    .action(async (typed: string[], { to, reason, quorum, stuck = false }: Options, cli: Command) => {
      if (typed.length > 0 === stuck)
        throw new CliError('usage', "Give either the gates' ids, before --to, or --stuck.");
      const client = await connect(cli);
      const request = { approvers: to, reason, quorum };
      const gates = stuck ? await collect(client.listGates({ stuck, limit: AT_ONCE })) : [];
      for (const each of typed) gates.push(await resolveGate(client, each));
      if (typed.length !== 1) return reassignMany(client, gates, request, cli);

      const gate = await client.reassignGate(gates[0]!.id, request);
      outputOf(cli).result(gate, [
        reassigned(gate),
        line(gate.status === 'pending' ? `It now waits for ${awaited(gate)}.` : `It is now ${gate.status}.`),
      ]);
    });
}

const reassigned = (gate: Gate) => line(good('Reassigned'), ' ', idOf(gate), '  ', askSummary(gate.ask));

async function reassignMany(client: Holdpoint, gates: Gate[], request: ReassignmentRequest, cli: Command) {
  const byId = new Map(gates.map((gate) => [gate.id, gate]));
  const all: Reassignments = { reassigned: [], refused: [] };
  for (const ids = [...byId.keys()]; ids.length > 0;) {
    const some = await client.reassignGates({ ...request, gateIds: ids.splice(0, AT_ONCE) });
    all.reassigned.push(...some.reassigned);
    all.refused.push(...some.refused);
  }
  outputOf(cli).result(all, [
    ...all.reassigned.map((id) => reassigned(byId.get(id)!)),
    ...all.refused.map(({ gateId: id, detail }) =>
      line(bad('Not reassigned'), ' ', idOf({ id }), `  ${detail}`),
    ),
    ...(byId.size === 0 ? [faint('Nothing is stuck.')] : []),
  ]);
  if (all.refused.length > 0) process.exitCode = EXIT.conflict;
}
