import type * as api from '@holdpoint/contracts';
import { GateApi } from './gate-api';
import type { GateFilter, PageOptions, WaitOptions } from './inputs';
import type { Listing } from './listing';

export interface CoordinatedFilter extends PageOptions, WaitOptions, Pick<GateFilter, 'idPrefix'> {
  /** Only those that were delegated from your task of this key. */
  fromTask?: string;
}

/** Adds the routes of an agent that hands out work. */
export class DelegationApi extends GateApi {
  /** The pending gates that you may decide as their coordinator, newest first. With `waitSeconds`, waits for one. */
  listCoordinatedGates(filter?: CoordinatedFilter): Listing<api.Gate> {
    return this.list('GET /v1/coordinated-gates', [], filter);
  }

  /** A receipt for each gate that was delegated from a task, newest first. */
  listDelegations(
    taskId: string,
    filter?: PageOptions & Pick<GateFilter, 'status'>,
  ): Listing<api.DelegationReceipt> {
    return this.list('GET /v1/tasks/{id}/delegations', [taskId], filter);
  }
}
