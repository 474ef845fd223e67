import { faint, line, moment, warning } from '@holdpoint/console';
import { isLoopback } from '@holdpoint/contracts/loopback';
import { qrCode } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { connect, outputOf } from '../frame';

export function addInviteCommand(people: Command): void {
  people
    .command('invite')
    .description('Print a one-use link that signs a person in')
    .argument('<name>')
    .action(async (name: string, _options, cli: Command) => {
      const [output, invitation] = [outputOf(cli), await (await connect(cli)).invitePerson(name)];
      const { url, expiresAt } = invitation;
      output.result(invitation, [line(url)]);
      if (!process.stdout.isTTY || output.json) return;
      process.stdout.write(`\n${await qrCode(url)}\n`);
      const isLocal = isLoopback(new URL(url).hostname);
      output.aside(null, [
        line(
          faint(`Whoever opens it first is signed in as ${name}. It works until `),
          faint(moment(expiresAt)),
          faint('.'),
        ),
        ...(isLocal
          ? [
              line(
                warning('It opens only on this machine.'),
                ' For others, set HOLDPOINT_PUBLIC_URL on the server.',
              ),
            ]
          : []),
      ]);
    });
}

export function addDetachCommand(people: Command): void {
  people
    .command('detach')
    .description("Part a person from their account at the company's provider, and sign them out everywhere")
    .argument('<name>')
    .action(async (name: string, _options, cli: Command) => {
      const person = await (await connect(cli)).detachPerson(name);
      const next = person.email
        ? `The next account to sign in as ${person.email} becomes them.`
        : 'Give them an email, by which a new account can become them.';
      outputOf(cli).done(person, 'Detached', ` ${name}. ${next}`);
    });
}
