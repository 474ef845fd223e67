/** Runs one statement. An outage is thrown as the problem `unavailable`; any other error as it is. */
export interface Sql {
  query<Row = never>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}
