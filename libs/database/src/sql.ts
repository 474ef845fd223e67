/**
 * Runs one statement. An outage is thrown as the problem `unavailable`; any other error as it is. None is prepared: a
 * plan that was cached while a table was small would go on scanning it as it grows.
 */
export interface Sql {
  query<Row = never>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}
