import { EXIT } from '@holdpoint/cli/frame';
import { buildProgram } from '@holdpoint/cli/program';
import {
  AnyEvent,
  EVENTS,
  Problem,
  ProblemError,
  type Route,
  ROUTES,
  RUNNER_OPERATIONS,
  RUNNER_REQUESTS,
  runnerNames,
  Tombstone,
  WrappedGateRequest,
} from '@holdpoint/contracts';
import { TOMBSTONE } from '@holdpoint/event-log';
import type { Command } from 'commander';
import { subjectOfEvent, subjectOfRequest } from './asyncapi';
import { addClient } from './client-surface';
import { addSchema } from './schema-surface';
import type { Section } from './settings';
import { Surface } from './surface';

export function currentSurface(root: string, settings: Section[]): Surface {
  const surface = new Surface();
  addHttp(surface);
  addBus(surface);
  addCommand(surface, 'cli holdpoint', buildProgram());
  for (const [name, status] of Object.entries(EXIT)) surface.add(`exit ${name}`, `status ${status}`);
  for (const { title, variables } of settings) {
    for (const { name, isRequired, fallback } of variables) {
      surface.add(`setting ${name}`, fallback && `default ${fallback}`);
      surface.add(`settings of ${title}`, isRequired && `needs ${name}`);
    }
  }
  addClient(surface, root);
  return surface;
}

function addHttp(surface: Surface): void {
  for (const [name, route] of Object.entries<Route>(ROUTES)) {
    const thing = `http ${route.at}`;
    surface.add(
      thing,
      `operation ${name}`,
      `status ${route.status ?? 200}`,
      route.roles.length > 0 && 'needs a token',
      route.body && !route.body.safeParse({}).success && 'needs a body',
      route.answer !== null && `answers ${route.gives ?? 'application/json'}`,
      ...route.roles.map((role) => `role ${role}`),
      ...(route.takes ?? []).map((type) => `takes ${type}`),
    );
    if (route.query) addSchema(surface, `${thing} query`, route.query, 'input');
    if (route.body) addSchema(surface, `${thing} body`, route.body, 'input');
    if (route.answer) addSchema(surface, `${thing} answer`, route.answer, 'output');
  }
  addSchema(surface, 'http error', Problem, 'output');
  for (const code of Problem.shape.code.options)
    surface.add(`error ${code}`, `status ${new ProblemError(code, '').problem.status}`);
}

function addBus(surface: Surface): void {
  addSchema(surface, 'event', AnyEvent, 'output');
  for (const [type, data] of Object.entries({ ...EVENTS, [TOMBSTONE]: Tombstone })) {
    surface.add(`event ${type}`, `subject ${subjectOfEvent(type)}`);
    addSchema(surface, `event ${type} data`, data, 'output');
  }
  for (const name of RUNNER_OPERATIONS)
    addSchema(surface, `nats ${subjectOfRequest(name)} body`, RUNNER_REQUESTS[name], 'input');
  addSchema(surface, `nats ${subjectOfRequest('open')} wrapped`, WrappedGateRequest, 'input');
  const { events, ...names } = runnerNames('{workspace}', '{agent}');
  for (const [name, value] of Object.entries({ ...names, ...events }))
    surface.add(`nats ${name}`, `is ${value}`);
}

function addCommand(surface: Surface, thing: string, command: Command): void {
  surface.add(thing, ...command.aliases().map((alias) => `alias ${alias}`));
  command.registeredArguments.forEach(({ required, variadic, argChoices = [] }, index) => {
    surface.add(thing, required && `needs argument ${index + 1}`);
    surface.add(
      `${thing} argument ${index + 1}`,
      variadic && 'repeats',
      ...argChoices.map((each) => `value ${each}`),
    );
  });
  for (const { long, short, required, optional, mandatory, envVar, argChoices = [] } of command.options) {
    surface.add(thing, mandatory && `needs ${long}`);
    surface.add(
      `${thing} ${long ?? short}`,
      short && `alias ${short}`,
      (required || optional) && 'takes a value',
      required && 'needs a value',
      envVar && `variable ${envVar}`,
      ...argChoices.map((each) => `value ${each}`),
    );
  }
  for (const each of command.commands) addCommand(surface, `${thing} ${each.name()}`, each);
}
