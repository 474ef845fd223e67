// A project's own scripts are judged by name, because their text is not in the call.
import type { Danger } from '../findings';
import { list, setOf } from '../text';

/** The first operand after the pattern names a script, or all of them do. */
export const SCRIPT_RUNNERS: { commands: string; targets: 'first' | 'all' }[] = [
  {
    commands: `npm|pnpm|yarn|bun|composer|mise|pdm|hatch|pipenv|lerna|nx run|run-script
      yarn workspace *
      yarn workspace * run
      deno task
      go run
      yarn|pnpm|bun|composer|nx|just|mix|poe`,
    targets: 'first',
  },
  {
    commands: 'make|task|rails|mage|invoke|inv|fab|gulp|grunt|turbo|gradle|sbt|ant|lein|run-s|run-p',
    targets: 'all',
  },
];

/** `db+reset` needs both words in the name. */
const names = (text: string) => list(text).map((name) => name.split('+'));

export const SCRIPT_DANGERS: (Danger & { names: string[][] })[] = [
  {
    family: 'deploy',
    reason: 'Runs a script whose name says that it deploys.',
    names: names('deploy redeploy rollout ship promote'),
  },
  {
    family: 'migration',
    reason: 'Runs a script whose name says that it changes a database schema.',
    names: names(
      'migrate migration+run migrations+run migration+up migration+revert migrations+apply rollback db+push db+upgrade schema+load',
    ),
  },
  {
    family: 'publish',
    reason: 'Runs a script whose name says that it publishes a release.',
    names: names('publish release unpublish'),
  },
  {
    family: 'data_loss',
    reason: 'Runs a script whose name says that it erases data.',
    names: names(
      'db+drop db+reset db+purge db+truncate database+drop database+reset ecto+drop ecto+reset seed+replant wipe nuke',
    ),
  },
  {
    family: 'infrastructure',
    reason: 'Runs a script whose name says that it changes infrastructure.',
    names: names('destroy teardown tf+apply terraform+apply infra+apply'),
  },
];

/** With one of these, a name is about the action and does not perform it: `test:deploy`, `migrate:status`. */
export const HARMLESS_NAME_WORDS =
  setOf(`test tests spec lint check verify validate status list show info help dry plan diff
  build assemble bundle compile generate gen create new make notes changelog version`);
