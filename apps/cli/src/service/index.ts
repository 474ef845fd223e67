import type { Command } from 'commander';
import { examples, lazily } from '../frame';
import { port } from '../server';

const action = lazily(() => import('./commands'));

export function addServiceCommands(program: Command): void {
  const service = program.command('service').description('Keep Holdpoint running, with systemd or launchd');
  service
    .command('install')
    .summary('Start it now, at boot and after a crash')
    .description('Have systemd or launchd run `holdpoint up`. Repeat it to restart, as after an upgrade.')
    .option('--system', 'Run it as a user of its own, which keeps its data from your agents. Needs root.')
    .option('--data <dir>', 'The data folder')
    .option('--port <number>', 'The port of the API (default: as before, or 7420)', port)
    .option('--host <address>', 'The address to listen on (default: as before, or 127.0.0.1)')
    .option('--embedded', 'Use the embedded database and bus, which need only Node')
    .addHelpText('after', examples('holdpoint service install', 'sudo holdpoint service install --system'))
    .action(action('install'));
  service
    .command('status')
    .description('Say whether it is installed and ready, and where its output is')
    .option('--system', "Only the machine's service")
    .action(action('status'));
  service
    .command('uninstall')
    .description('Stop it and remove the service. The data folder stays.')
    .option('--system', "The machine's service. Needs root.")
    .action(action('uninstall'));
}
