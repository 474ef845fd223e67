// The names that the usual coding agents give their built-in file tools.
const words = (list: string): ReadonlySet<string> => new Set(list.trim().split(/\s+/));

export const READING_TOOLS = words(`
  Read Glob Grep LS NotebookRead
  read glob grep ls list
  read_file read_many_files view_file view_image list_dir list_directory list_files
  file_search grep_search grep_files search_files search_file_content codebase_search`);

export const EDITING_TOOLS = words(`
  Edit MultiEdit Write NotebookEdit
  edit multiedit write replace
  edit_file write_file create_file write_to_file replace_in_file search_replace
  str_replace_editor str_replace_based_edit_tool apply_patch`);
