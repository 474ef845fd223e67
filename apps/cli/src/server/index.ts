// These commands load the server's code only when they run, so that the others start fast.
import type { Command } from 'commander';
import { addAdminCommands, addWorkspaceCommands } from '../admin/commands';
import { addParkedCommands } from '../admin/parked-commands';
import { addRunCommands } from './run-commands';

export function addServerCommands(program: Command): void {
  addRunCommands(program);
  addWorkspaceCommands(program);
  const admin = program.command('admin').description('Back up, upgrade and repair an installation');
  addAdminCommands(admin);
  addParkedCommands(admin);
}
