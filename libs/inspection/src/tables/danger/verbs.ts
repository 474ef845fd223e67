import { rules } from './rule';

/** For programs that no table knows, written as `*`. */
export const VERB_RULES = [
  ...rules('deploy', {
    'Its subcommand says that it deploys.': `
      * deploy|redeploy|rollback|promote !list|ls|status|logs|show|plan|preview
      * *:deploy|*:redeploy
      * app|apps|service|site|function|functions|stack|project deploy`,
  }),
  ...rules('publish', {
    'Its subcommand says that it publishes.': `
      * publish|unpublish`,
  }),
  ...rules('migration', {
    'Its subcommand says that it changes a database schema.': `
      * migrate|db:migrate|migrate:up|migrate:down !status|list|new|create|make|generate|diff|info|validate
      * db|database|migration|migrations|schema migrate|upgrade|downgrade|up|down|apply|push|run|rollback`,
  }),
  ...rules('data_loss', {
    'Its subcommand says that it erases data.': `
      * db|database|table|index|collection|bucket|topic|queue|store drop|reset|wipe|truncate|flush|purge|delete|destroy
      * drop|wipe|nuke|db:drop|db:reset|db:wipe`,
  }),
  ...rules('infrastructure', {
    'Its subcommand says that it destroys infrastructure.': `
      * destroy|teardown|terminate|*:destroy|*:teardown
      * delete|remove cluster|instance|server|database|project|stack|app|environment|volume|bucket|namespace
      * cluster*|instance*|server*|project*|stack*|app|apps|environment*|volume*|vm|node*|service*|site* delete|destroy|terminate`,
  }),
];
