import type { Command } from 'commander';
import { addEraseCommand } from '../gates/erase';
import { DATA_HELP } from './options';

const OPERATOR_NOTE =
  "\nThis needs no token. It uses the database itself: DATABASE_URL, or the data folder's own while `holdpoint up` runs.";

export function addWorkspaceCommands(program: Command): void {
  const workspaces = program.command('workspaces').description('Add and list workspaces');
  operatorCommand(workspaces, 'add', 'Make a workspace, and print its first two tokens')
    .alias('create')
    .argument('<name>', 'Lower-case letters, digits and "-"')
    .action(async (name: string, _options, command: Command) =>
      (await import('./operate')).addWorkspace(command, name),
    );
  operatorCommand(workspaces, 'list', 'List the workspaces').action(async (_options, command: Command) =>
    (await import('./operate')).listWorkspaces(command),
  );
}

export function addAdminCommands(admin: Command): void {
  operatorCommand(admin, 'migrate', "Bring every service's schema up to date")
    .option('--check', 'Change nothing, and exit with 73 if a migration is pending')
    .action(async (_options, command: Command) => (await import('../admin/migrate')).migrateAll(command));
  addEraseCommand(admin);
  operatorCommand(admin, 'rebuild', 'Make the read tables again from the log')
    .option('--workspace <name>', 'Only this one')
    .action(async ({ workspace }: { workspace?: string }, command: Command) =>
      (await import('./operate')).rebuild(command, workspace),
    );
  operatorCommand(admin, 'token', "Issue a person a token when every admin's is lost")
    .argument('[person]', 'Whose token', 'admin')
    .option('--workspace <name>', 'Their workspace', 'default')
    .action(async (person: string, { workspace }: { workspace: string }, command: Command) =>
      (await import('./operate')).recoverToken(command, workspace, person),
    );
}

export const operatorCommand = (parent: Command, name: string, description: string) =>
  parent
    .command(name)
    .description(description)
    .option('--data <dir>', DATA_HELP)
    .addHelpText('after', OPERATOR_NOTE);
