// Tools and their arguments, by name.
import { list, setOf } from '../text';

/** In lower case. */
export const SHELL_TOOLS =
  setOf(`bash sh zsh shell terminal exec local_shell shell_command shell_exec run_shell
  run_shell_command run_command runcommand run_bash run_terminal_cmd run_terminal_command run_in_terminal
  execute_command execute_bash execute_shell exec_command container.exec bash_tool`);

export const COMMAND_KEYS = ['command', 'cmd'];

export const FOLDER_KEYS = list('cwd workdir working_directory working_dir directory dir_path');

/** A shell call with any other argument is never read-only and has no scope. */
export const INERT_SHELL_KEYS: ReadonlySet<string> = new Set([
  ...COMMAND_KEYS,
  ...FOLDER_KEYS,
  ...list(`description explanation justification reason timeout timeout_ms timeout_seconds timeoutMs
    run_in_background is_background isBackground background yield_time_ms max_output_tokens requires_approval initial_wait mode shellId tty login prefix_rule delay_ms wait_for_previous`),
]);

/** An argument is a path if its name ends in one of these words. */
export const PATH_WORDS = setOf(`path paths file files filename filenames filepath dir directory folder source
  sources src destination dest dst target from to uri url glob include attachment attachments`);

/** A tool only reads if its name has one of these words and none of the next. */
export const READING_TOOL_WORDS = setOf(
  'read view get grep glob search find list ls cat stat tree info open',
);
export const WRITING_TOOL_WORDS = setOf(
  'write edit editor replace create move delete remove patch append update',
);

/** In the name of a tool or its server, these say that a `query` is SQL. */
export const DATABASE_WORDS =
  setOf(`sql db database postgres postgresql pg mysql mariadb sqlite mssql bigquery
  snowflake clickhouse duckdb supabase neon redshift`);
