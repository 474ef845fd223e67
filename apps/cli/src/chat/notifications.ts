import { PERSONAL_PLATFORMS, PLATFORMS } from '@holdpoint/catalogue';
import { faint, good, line, table } from '@holdpoint/console';
import type { NotificationChange, Notifications } from '@holdpoint/contracts';
import { Argument, type Command } from 'commander';
import { connect, examples, outputOf } from '../frame';

const GATES = {
  mine: 'You hear of the gates that name you, and of those in your own tasks.',
  all: 'You hear of every gate that you may decide.',
};

function show(notifications: Notifications, command: Command): void {
  const { gates, surfaces } = notifications;
  const rows = surfaces.map(({ name, isOn, reaches }) => [
    name,
    isOn ? good('on') : faint('off'),
    reaches.join(', ') || faint('nowhere'),
  ]);
  outputOf(command).result(notifications, [
    ...table(['SURFACE', 'CHOICE', 'GOES TO'], rows),
    line(),
    line(GATES[gates]),
    ...surfaces.flatMap(({ name, isOn, obstacle }) =>
      isOn && obstacle ? [faint(`${name}: ${obstacle}`)] : [],
    ),
  ]);
}

const change = async (body: NotificationChange, command: Command) =>
  show(await (await connect(command)).changeNotifications(body), command);

export function addNotificationCommands(program: Command): void {
  const parent = program
    .command('notifications')
    .description('Choose where you hear of gates: email, push or chat')
    .addHelpText(
      'after',
      examples(
        'holdpoint notifications               Show what reaches you',
        'holdpoint notifications off email     Get no more mail',
        'holdpoint notifications gates all     Hear of every gate that you may decide',
      ),
    );
  parent
    .command('show', { isDefault: true })
    .description('Show what reaches you')
    .action(async (_options, command: Command) =>
      show(await (await connect(command)).getNotifications(), command),
    );
  for (const state of ['on', 'off'] as const)
    parent
      .command(state)
      .description(`Turn surfaces ${state}`)
      .addArgument(new Argument('<surfaces...>').choices(PLATFORMS))
      .action((surfaces: string[], _options, command: Command) => change({ [state]: surfaces }, command));
  parent
    .command('gates')
    .description('Hear of your own gates, or of all that you may decide')
    .addArgument(new Argument('<which>').choices(Object.keys(GATES)))
    .action((gates: keyof typeof GATES, _options, command: Command) => change({ gates }, command));
  parent
    .command('test')
    .description('Send yourself a test')
    .addArgument(new Argument('<surface>').choices(PERSONAL_PLATFORMS))
    .action(async (surface: string, _options, command: Command) => {
      await (await connect(command)).testNotifications(surface);
      outputOf(command).done({ sent: surface }, 'Sent', ` a test by ${surface}.`);
    });
}
