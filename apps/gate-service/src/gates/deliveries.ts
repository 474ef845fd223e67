import type { Delivery, LoggedEvent } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { readStreams } from '@holdpoint/event-log';
import { cardsStream } from './ids';

export const isSameCard = (a: Omit<Delivery, 'at'>, b: Omit<Delivery, 'at'>) =>
  a.platform === b.platform && a.chat === b.chat;

/** For each gate, the last report on each of its cards. */
export async function readDeliveries(
  sql: Sql,
  workspace: string,
  gateIds: readonly string[],
): Promise<Map<string, Delivery[]>> {
  const { streams } = await readStreams(sql, workspace, gateIds.map(cardsStream));
  const deliveriesOf = (gateId: string) =>
    (streams.get(cardsStream(gateId)) ?? [])
      .filter(({ type }) => type === 'holdpoint.card.reported.v1')
      .map(({ body }) => (JSON.parse(body) as LoggedEvent<'holdpoint.card.reported.v1'>).data.delivery)
      .reduce<Delivery[]>((latest, next) => [...latest.filter((each) => !isSameCard(each, next)), next], []);
  return new Map(gateIds.map((id) => [id, deliveriesOf(id)]));
}
