// The lives that a gate can have. Each is a race between its runner, its approvers and its deadline.
import type { Work } from '../evidence';
import type { Random } from '../random';
import { Call, type Stage } from './call';
import type { Owner } from './cast';

const OVER_HTTP = {
  race: 52,
  deadline: 10,
  late: 6,
  withdrawal: 12,
  abandoned: 5,
  killed: 6,
  allowed: 9,
  limited: 16,
  reviewed: 6,
};
export const WITHOUT_WAITS = { ...OVER_HTTP, deadline: 0, late: 0, reviewed: 0 };
const IN_CHAT = { tap: 75, deadline: 10, withdrawal: 5, ignored: 10 };
const CLAIMS = {
  once: 25,
  repeated: 15,
  racing: 30,
  changed: 10,
  changedRacing: 10,
  withdrawing: 6,
  askingAgain: 10,
  never: 4,
};
const TOOLS: Partial<Record<keyof typeof OVER_HTTP, string>> = {
  allowed: 'Allowed',
  limited: 'Refund',
  reviewed: 'Reviewed',
};

export async function playOverHttp(
  stage: Stage,
  random: Random,
  key: string,
  mix = OVER_HTTP,
): Promise<void> {
  const scenario = random.weighted(mix);
  const call = new Call(stage, random, key, TOOLS[scenario]);
  const hasDeadline = ['deadline', 'late', 'abandoned'].includes(scenario);
  const gate = await call.open({ seconds: hasDeadline ? random.between(1, 3) : undefined });
  if (!gate || scenario === 'abandoned') return;
  if (gate.status === 'claimed') return call.report();
  if (scenario === 'killed') {
    await call.dieWaiting(random.between(20, 400));
    await call.decide(0);
  }

  const soon = () => random.between(0, 60);
  const untilDeadline = () => Date.parse(gate.deadline!) - Date.now();
  const nearDeadline = (byMs: number) => untilDeadline() + random.between(-byMs, 100);
  const rivals = {
    race: () => Array.from({ length: random.between(1, 3) }, () => call.decide(soon())),
    deadline: () => [call.decide(nearDeadline(2500)), call.decide(nearDeadline(100))],
    // In the other race an early verdict nearly always comes first, and would hide a deadline that is not enforced.
    late: () => [call.decide(untilDeadline() + random.between(1, 100))],
    withdrawal: () => [call.decide(soon()), call.withdraw(soon())],
    allowed: () => [],
    killed: () => [],
    limited: () => (gate.status === 'pending' ? [call.decide(soon())] : []),
    reviewed: () => [call.decide(random.between(0, 2000), { isPatient: true })],
  };
  await Promise.all([...rivals[scenario](), run(call, random)]);
  await call.read();
}

/** Two approvers may race to make an offer. Several requests then race for it, and one more comes late. */
export async function playOffer(stage: Stage, random: Random, key: string): Promise<void> {
  const call = new Call(stage, random, key);
  if (!(await call.open())) return;
  await Promise.all([call.wait(), call.offer(), random.chance(30) && call.offer()]);
  const revise = async (callId: string, isChangedCall = false) => {
    const [revision, status] = await call.revise(callId, { isChangedCall });
    if (status === 'claimed') await revision.report();
    else if (status === 'approved') await run(revision, random.fork(callId));
    else if (revision.isOpened) await revision.withdraw(0);
  };
  await Promise.all([random.chance(50) && revise('changed', true), revise('one'), revise('two')]);
  await revise('late');
}

/** Every round has both sides of the line, so that the shortest run on the slowest machine has them too. */
export async function playDelegated(stage: Stage, random: Random, key: string): Promise<void> {
  const works: Work[] = ['routine', 'high impact'];
  if (random.chance(40)) works.push(random.pick(['safety hold', 'delegated by another']));
  await Promise.all(works.map((work, n) => playWork(stage, random.fork(work), `${key}-${n}`, work)));
}

/** The coordinator tries every call. It races a person or a deadline for a routine one, and a person settles the rest. */
async function playWork(stage: Stage, random: Random, key: string, work: Work): Promise<void> {
  const { coordinator, stranger } = stage.cast;
  const call = new Call(stage, random, key, 'Delegated');
  const gate = await call.open({ work, seconds: work === 'routine' && random.chance(20) ? 1 : undefined });
  if (!gate) return;
  const decide = async () => {
    if (random.chance(30)) await call.decideAsAgent(stranger);
    const afterMs = gate.deadline ? Date.parse(gate.deadline) - Date.now() + random.between(-300, 100) : 0;
    const rival = work === 'routine' && random.chance(40) && call.decide(random.between(0, 30));
    await Promise.all([call.decideAsAgent(coordinator, afterMs), rival]);
    await call.decide(0);
  };
  await Promise.all([decide(), run(call, random)]);
}

export async function playInChat(stage: Stage, random: Random, key: string, owner: Owner): Promise<void> {
  const scenario = random.weighted(IN_CHAT);
  const call = new Call(stage, random, key);
  const gate = await call.open({
    owner,
    seconds: scenario === 'deadline' ? random.between(1, 3) : undefined,
  });
  // An ignored gate is pending to the end, and its card must stay open through every fault.
  if (!gate || scenario === 'ignored') return;

  const rivals = {
    // Nobody else acts before the card is there, so a card that never comes leaves the runner unanswered.
    tap: () => [call.tap(owner)],
    deadline: () => (random.chance(50) ? [call.tap(owner)] : []),
    withdrawal: () => [call.withdraw(random.between(0, 2000))],
  };
  await Promise.all([...rivals[scenario](), run(call, random)]);
}

/** The runner's part: wait, claim, report. Some never report, as if they had died. */
export async function run(call: Call, parent: Random): Promise<void> {
  const random = parent.fork('runner');
  const key = call.newClaimKey();
  if (random.chance(35)) {
    const keys = random.chance(30) ? [key, call.newClaimKey()] : [key];
    if ((await Promise.all(keys.map((each) => call.waitToClaim(each)))).includes(true)) await call.report();
    return;
  }
  if ((await call.wait())?.status !== 'approved') return;
  const changed = () => call.claim(call.newClaimKey(), { isChangedCall: true });
  const claims = {
    once: () => [call.claim(key)],
    repeated: () => [call.claim(key).then(() => call.claim(key))],
    racing: () => [key, call.newClaimKey(), call.newClaimKey()].map((each) => call.claim(each)),
    changed: () => [changed().then(() => call.claim(key))],
    changedRacing: () => [call.claim(key), changed()],
    withdrawing: () => [call.claim(key), call.withdraw(0).then(() => false)],
    askingAgain: () => [call.sendRequest(call.newClaimKey()).then(() => call.claim(key))],
    never: () => [],
  };
  const mayRun = (await Promise.all(claims[random.weighted(CLAIMS)]())).includes(true);
  if (mayRun && random.chance(90)) await call.report();
}
