import { type GateQuery, isSameName } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { Directory } from '../directory';
import type { Conditions } from '../store';

export const asksOfVerdicts = ({ decidedBy, verdict, decidedSince, decidedUntil }: GateQuery) =>
  [decidedBy, verdict, decidedSince, decidedUntil].some((filter) => filter !== undefined);

/** All of them must hold for one verdict: that person's own, or with nobody named the one that settled the gate. */
export async function filterByVerdict(
  sql: Sql,
  workspace: string,
  where: Conditions,
  query: GateQuery,
): Promise<void> {
  const { decidedBy } = query;
  const names =
    decidedBy === undefined
      ? undefined
      : [decidedBy, (await personCalled(sql, workspace, decidedBy)) ?? decidedBy];
  const ofVerdict = where
    .nested(names ? 'true' : 'final')
    .and('who && ?', names)
    .and('verdict = ?', query.verdict)
    .andTime('at >=', query.decidedSince)
    .andTime('at <=', query.decidedUntil);
  where.and('decided_by && ?', names).andThat(
    `EXISTS (SELECT FROM jsonb_to_recordset(verdicts) AS v(who text[], verdict text, at timestamptz, final boolean)
             WHERE ${ofVerdict.toString()})`,
  );
}

/** The name as it is stored, of someone present or removed. */
export async function personCalled(sql: Sql, workspace: string, typed: string): Promise<string | undefined> {
  const { people, removed } = await new Directory(sql, workspace).roster();
  return [...people, ...removed].find(({ id, name }) => id === typed || isSameName(name, typed))?.name;
}
