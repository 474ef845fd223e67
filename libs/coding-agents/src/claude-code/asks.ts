// A tool call of Claude's as a request to Holdpoint, and a decision as the input that Claude expects back.
import { HoldpointError } from '@holdpoint/client/runner';
import type { AskOf, Boundary, Decision } from '@holdpoint/contracts';
import { isJsonObject, type JsonObject } from '@holdpoint/contracts/json';
import type { ToolCall } from '../hook/protocol';
import { answersIn, intentIn } from '../hook/words';
import type { AboutTool } from './events';

const BOUNDARIES = new Map<string, Boundary>([
  ['WebFetch', 'network'],
  ['WebSearch', 'network'],
  ['Skill', 'skill'],
  ['Agent', 'delegation'],
  ['Task', 'delegation'],
  ['CronCreate', 'schedule'],
  ['ScheduleWakeup', 'schedule'],
  ['RemoteTrigger', 'schedule'],
]);
const SHELLS = ['Bash', 'Monitor'];

type Asking = Pick<ToolCall, 'ask' | 'intent' | 'boundaries'> & { args: JsonObject };

export function askingOf(use: AboutTool): Asking {
  const { tool_name: name, tool_input: args } = use;
  if (!isJsonObject(args)) throw new HoldpointError('The call\'s "tool_input" is not an object.');
  const ask = { kind: 'tool', ...namesOf(use), args } as const;
  if (use.mcp_server) return { args, ask };
  if (name === 'AskUserQuestion') return { args, ask: { kind: 'question', questions: questionsIn(args) } };
  // With no plan to show, leaving plan mode is a tool call like any other.
  if (name === 'ExitPlanMode' && typeof args.plan === 'string' && args.plan) {
    return { args, ask: { kind: 'plan', text: args.plan } };
  }

  const isShell = SHELLS.includes(name) && typeof args.command === 'string';
  const boundary = isShell ? 'command' : BOUNDARIES.get(name);
  return { args, ask, intent: isShell ? intentIn(args) : undefined, boundaries: boundary && [boundary] };
}

/** An MCP tool is usually called `mcp__SERVER__TOOL`, and a server's name may hold two underscores itself. */
function namesOf({ tool_name: name, mcp_server }: AboutTool): { name: string; server?: string } {
  const stated = mcp_server?.name.replace(/[^\w-]/g, '_');
  const server = stated && name.startsWith(`mcp__${stated}__`) ? stated : /^mcp__(.+?)__./.exec(name)?.[1];
  return server ? { server, name: name.slice(`mcp__${server}__`.length) } : { server: stated, name };
}

type Questions = AskOf<'question'>['questions'];

function questionsIn({ questions }: JsonObject): Questions {
  const malformed = () =>
    new HoldpointError('"questions" must be a list of questions, with labelled options.');
  if (!Array.isArray(questions)) throw malformed();
  return questions.map((each, index) => {
    if (!isJsonObject(each) || typeof each.question !== 'string') throw malformed();
    const options = (Array.isArray(each.options) ? each.options : []).map((option) => {
      if (!isJsonObject(option) || typeof option.label !== 'string') throw malformed();
      const { label, description } = option;
      return { label, description: typeof description === 'string' ? description : undefined };
    });
    return { id: `q${index + 1}`, text: each.question, options, multiple: each.multiSelect === true };
  });
}

/** Claude keys answers by the question's text. Answers that the model wrote into its own call are dropped. */
export function answered(args: JsonObject, questions: Questions, decision: Decision): JsonObject {
  const { annotations, ...rest } = args;
  const answers = answersIn(questions, decision);
  const given = questions.flatMap(({ text }, index) =>
    answers[index] ? [[text, answers[index]] as const] : [],
  );
  return { ...rest, answers: Object.fromEntries(given) };
}

/** From the input that a question has once it is answered. */
export function answersGiven({ tool_name, tool_input: args, mcp_server }: AboutTool): string[] | undefined {
  if (tool_name !== 'AskUserQuestion' || mcp_server || !isJsonObject(args)) return undefined;
  const { answers } = args;
  if (!isJsonObject(answers)) return undefined;
  return questionsIn(args).map(({ text }) => (typeof answers[text] === 'string' ? answers[text] : ''));
}
