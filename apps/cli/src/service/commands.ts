import { defaultDataFolder } from '@holdpoint/catalogue/data-folder';
import { bad, code, faint, good, type Line, line, shellWords, strong, warning } from '@holdpoint/console';
import {
  type InstallOptions,
  installService,
  serviceStatus,
  uninstallService,
} from '@holdpoint/installation/autostart';
import type { Command } from 'commander';
import { EXIT, outputOf } from '../frame';
import { port } from '../server';
import { step } from '../server/banner';

type Service = NonNullable<Awaited<ReturnType<typeof uninstallService>>>;

const facts = ({ manager, user, file, data, settings, logs }: Service): Line[] =>
  [
    `Run by ${manager}${user ? ` as the user ${user}` : ''}, from ${file}`,
    `Data in ${data}`,
    `Settings go in ${settings}`,
    `Its output: ${logs}`,
  ].map((fact) => line('  ', faint(fact)));

export async function installAndShow(options: InstallOptions, cli: Command): Promise<Service> {
  const output = outputOf(cli);
  const { HOLDPOINT_HOST, HOLDPOINT_PORT } = process.env;
  const address = {
    host: options.host ?? (HOLDPOINT_HOST || undefined),
    port: options.port ?? (HOLDPOINT_PORT ? port(HOLDPOINT_PORT) : undefined),
  };
  const service = await installService({ ...options, ...address }, (progress) =>
    output.aside({ progress }, [line(faint(progress))]),
  );
  const { url, caution, leftOut, settings } = service;
  const cautions = [
    ...(caution ? [caution] : []),
    ...(leftOut.length > 0
      ? [
          `The service does not get this shell's ${leftOut.join(', ')}. Put what it needs in ${settings}, and install again.`,
        ]
      : []),
  ];
  output.result(service, [
    line(good('Holdpoint is ready'), ' at ', strong(url), ', as a service.'),
    ...facts(service),
    ...cautions.map((text) => line(warning(text))),
  ]);
  return service;
}

export async function install(cli: Command): Promise<void> {
  const { user, url, data } = await installAndShow(cli.optsWithGlobals(), cli);
  const named = data === defaultDataFolder() ? '' : ` --data ${shellWords([data])}`;
  const asAdmin = `HOLDPOINT_URL=${shellWords([url])} HOLDPOINT_TOKEN=$(sudo holdpoint admin token) `;
  const output = outputOf(cli);
  if (output.json) return;
  output.result(null, [
    line(),
    step(user ? 'sudo holdpoint open' : `holdpoint open${named}`, 'signs you in to the inbox'),
    step(user ? `${asAdmin}holdpoint setup` : `holdpoint setup${named}`, 'gates your coding agents'),
  ]);
}

export async function status(cli: Command): Promise<void> {
  const service = await serviceStatus(cli.optsWithGlobals());
  if (service?.state !== 'running' || !service.isReady) process.exitCode = EXIT.unavailable;
  if (!service)
    return outputOf(cli).result({ installed: false }, [
      line('The service is not installed. Run ', code('holdpoint service install')),
    ]);

  const { state, isReady, url, system, missing } = service;
  const again = code(system ? 'sudo holdpoint service install --system' : 'holdpoint service install');
  const headline = {
    running: isReady
      ? line(good('Running'), ', and ready at ', strong(url))
      : line(warning('Running, but not ready'), ` at ${url}`),
    failing: line(bad('Failing.'), ' It exits as it starts, and its output says why.'),
    stopped: line(bad('Stopped.'), ' To start it: ', again),
  }[state];
  outputOf(cli).result({ installed: true, ...service }, [
    headline,
    ...facts(service),
    ...missing.map((path) => line(warning(`${path} has gone, so it cannot start again.`), ' Run ', again)),
  ]);
}

export async function uninstall(cli: Command): Promise<void> {
  const service = await uninstallService(cli.optsWithGlobals());
  outputOf(cli).result(
    { removed: Boolean(service), ...service },
    service
      ? [
          line(good('Stopped and removed'), ` the service. ${service.data} stays.`),
          line(
            'Gated agents are denied every call until you run ',
            code('holdpoint up'),
            ' or undo their set-up.',
          ),
        ]
      : [line('The service is not installed.')],
  );
}
