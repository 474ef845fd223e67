import type { DelegationReceipt, Holdpoint } from '@holdpoint/client';
import { receiptLines } from '../render/delegation';
import { indented } from '../text/layout';
import { faint, textOf } from '../text/line';
import type { Screen } from './session';

/** A delegate's events are not its source task's, so that task's feed asks for the receipts, and tells what is new. */
export class ReceiptFeed {
  private told: Map<string, string> | undefined;

  constructor(
    private readonly client: Holdpoint,
    private readonly taskId: string,
    private readonly screen: Pick<Screen, 'print'>,
  ) {}

  /** At first it tells only of those that still wait. */
  async look(signal?: AbortSignal): Promise<void> {
    const { items } = await this.client.listDelegations(this.taskId, { limit: 100, signal });
    const wordsOf = (receipt: DelegationReceipt) => receiptLines(receipt).map(textOf).join('\n');
    const news = items.filter((receipt) =>
      this.told ? this.told.get(receipt.gateId) !== wordsOf(receipt) : receipt.status === 'pending',
    );
    this.told = new Map(items.map((receipt) => [receipt.gateId, wordsOf(receipt)]));
    if (news.length > 0)
      this.screen.print([faint('Delegated work'), ...indented(news.toReversed().flatMap(receiptLines))]);
  }
}
