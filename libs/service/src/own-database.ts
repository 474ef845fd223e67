import type { InjectionToken, Provider } from '@nestjs/common';
import { Readiness } from './readiness';

type Pool = { query(text: string): Promise<unknown>; close(): Promise<void> };

/** Provides a service's database, which `/readyz` then asks, and which is closed once the work is done. */
export function ownDatabase(token: InjectionToken, open: () => Promise<Pool>): Provider[] {
  const watch = (database: Pool, readiness: Readiness) => {
    readiness.add('database', () => database.query('SELECT 1'));
    return { onApplicationShutdown: () => database.close() };
  };
  return [
    { provide: token, useFactory: open },
    { provide: 'watch the database', inject: [token, Readiness], useFactory: watch },
  ];
}
