import { notifierSchema } from '@holdpoint/cards';
import { SERVICES } from '@holdpoint/catalogue';
import type { Schema } from '@holdpoint/database';
import { exportOf } from '../services';

/** All that there is to migrate and to back up. A platform's needs none of that platform's own code. */
export const loadSchemas = (): Promise<Schema[]> =>
  Promise.all(
    SERVICES.filter(({ schema }) => schema).map(async (service) =>
      service.platform
        ? notifierSchema(service.platform)
        : exportOf<Schema>(service, 'schema', service.schema!),
    ),
  );

/** An installation is whole without a notifier, whose schema is made when it first starts. */
export const isOptional = ({ schema }: Schema) =>
  SERVICES.some((service) => service.schema === schema && service.name.startsWith('notifier-'));
