// The built-in tools of the usual coding agents, beyond their file tools and shells.
import { setOf } from '../../text';

/** They keep the agent's own notes, or start and watch work whose calls are each asked about in turn. */
export const BOOKKEEPING_TOOLS =
  setOf(`TodoWrite TodoRead Task Agent TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop
  BashOutput KillShell KillBash EnterPlanMode ToolSearch
  CronList CronDelete ListAgents ReadNotifications ReportFindings SendUserMessage SubagentHandback WaitForMcpServers
  update_plan spawn_agent wait_agent close_agent tool_search get_goal
  todowrite todoread todo_write write_todos update_todo task
  read_bash stop_bash list_bash read_agent list_agents report_intent`);

/** Copilot's, which `file.action` does not count. */
export const MORE_READING_TOOLS = setOf('view rg LSP');
export const MORE_EDITING_TOOLS = setOf('create');

export const FETCHING_TOOLS = setOf('WebFetch webfetch web_fetch fetch fetch_url');
export const SEARCHING_TOOLS = setOf('WebSearch websearch web_search google_web_search');

/** They type into a program that is already running, which may be a shell. */
export const TYPING_TOOLS = setOf('write_stdin write_bash write_powershell send_input interact_with_process');
export const TYPED_KEYS = ['chars', 'input', 'text'];

export const PROGRAM_ARGUMENT = /^(?:commands?|cmd|command_?line|script|code|function)$/i;
export const INTERPRETER_TOOL =
  /^(?:i?python\d?|javascript|powershell|pwsh|bash|shell|terminal|exec|eval|repl)$|(?:_repl|interpreter)$/i;

/** What gets no grant in a shell gets none by a tool either. */
export const UNGRANTED_TOOL =
  /merge_?(?:pull|pr\b|merge|branch)|(?:create|publish)_?release|delete_?branch|push_files/i;
