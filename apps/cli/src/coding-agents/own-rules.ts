import type { Holdpoint } from '@holdpoint/client';
import { installerOf, planTakeover, takeOver } from '@holdpoint/coding-agents';
import type { CodingAgent } from '@holdpoint/coding-agents/agents';
import { code, count, faint, good, indented, line } from '@holdpoint/console';
import { agrees, canAsk, type Output } from '../frame';

interface Options {
  agent: string;
  takeRules?: boolean;
}

/** Nothing is taken over unless someone says so: a project's settings may be anyone's. */
export async function offerOwnRules(
  admin: Holdpoint,
  codingAgent: CodingAgent,
  { agent, takeRules }: Options,
  output: Output,
): Promise<void> {
  const own = (await installerOf(codingAgent)).allowRules?.() ?? [];
  const planned = (await planTakeover(admin, agent, own)).filter(({ status }) => status !== 'allowed');
  if (planned.length === 0) return;
  const offered = planned.filter(({ status }) => status === 'offered').length;
  const files = [...new Set(planned.map(({ file }) => file))];
  output.aside({ ownRules: planned }, [
    line(`${codingAgent.title}'s own rules allow these, and Holdpoint would still ask:`),
    ...files.flatMap((file) => [
      ...indented([faint(file)]),
      ...indented(
        planned
          .filter((each) => each.file === file)
          .map((each) =>
            line(each.text, 'why' in each ? faint(`  stays: ${each.why}`) : good('  can be taken over')),
          ),
        4,
      ),
    ]),
  ]);
  if (offered === 0) return;

  if (!takeRules && !(canAsk(output) && (await agrees(`Take over ${count(offered, 'rule')}? [y/N] `)))) {
    return output.aside({}, [line('To take them over, run this again with ', code('--take-rules')), line()]);
  }
  const version = await takeOver(admin, agent, planned);
  output.result({ agent, takenOver: offered, version }, [
    line(good('Took over'), ` ${count(offered, 'rule')}, as version ${version} of the policy of ${agent}.`),
    line(),
  ]);
}
