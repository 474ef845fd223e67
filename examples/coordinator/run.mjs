// A coordinator hands work to two workers. Its model decides the routine call, and the destructive one waits for a person.
//   holdpoint apply examples/coordinator/holdpoint.yaml, and issue a token for each of its agents
//   LEAD_TOKEN=… TESTER_TOKEN=… OPERATOR_TOKEN=… node examples/coordinator/run.mjs
// The workers only print their commands. In earnest each is a process of its own, which never has the lead's token.
import { randomUUID } from 'node:crypto';
import { GateError, Holdpoint } from '@holdpoint/client';
import { coordinatorTools } from '@holdpoint/client/ai';
import { generateText, stepCountIs } from 'ai';
import { model } from './model.mjs';

function agent(variable) {
  if (!process.env[variable]) throw new Error(`Set ${variable} to that agent's token.`);
  return new Holdpoint({ token: process.env[variable] });
}
const [lead, tester, operator] = ['LEAD_TOKEN', 'TESTER_TOKEN', 'OPERATOR_TOKEN'].map(agent);
const task = await lead.startTask({ key: `release-${randomUUID()}`, title: 'Test, and take staging down' });

/** Resolves once the worker has asked. `done` resolves when it has run its command, or been refused. */
const delegate = (worker, command) =>
  new Promise((asked, failed) => {
    const done = worker
      .guard({ kind: 'tool', name: 'Bash', args: { command } }, () => console.log(`Ran: ${command}`), {
        delegation: { fromAgent: task.agent, fromTask: task.key },
        onPending: () => asked({ done }),
      })
      .catch((error) => (error instanceof GateError ? console.log(error.message) : failed(error)))
      .then(() => asked({}));
  });

async function showReceipts() {
  for await (const { gateId, agent, status, decidedBy } of lead.listDelegations(task.id)) {
    const by = decidedBy?.type === 'agent' ? 'the coordinator' : `a ${decidedBy?.type}`;
    if (status === 'pending')
      console.log(`${agent}: waits for a person. Decide with: holdpoint approve ${gateId}`);
    else console.log(`${agent}: ${status}${decidedBy ? `, decided by ${by}` : ''}`);
  }
}

const tests = await delegate(tester, 'npm test');
const teardown = await delegate(operator, 'terraform destroy');

await generateText({
  model,
  tools: coordinatorTools(lead, { task }),
  prompt:
    'You asked for the tests to be run and staging to be taken down. Decide the calls that wait for you.',
  stopWhen: stepCountIs(5),
});
await tests.done;
await showReceipts();
await teardown.done;
await showReceipts();
await lead.endTask(task.id);
