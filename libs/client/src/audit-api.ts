import type * as api from '@holdpoint/contracts';
import { ContinuationApi } from './continuation-api';
import type { CallOptions } from './inputs';
import type { Endpoint } from './transport';

/** Adds the routes of the verifiable log. */
export class AuditApi extends ContinuationApi {
  /**
   * The log as NDJSON, in chunks of bytes that do not end on lines. `after` is exclusive and `until` inclusive.
   * It is read only as fast as you take it, and throws if the connection is cut.
   */
  exportLog({
    signal,
    ...query
  }: CallOptions & { after?: number; until?: number } = {}): AsyncGenerator<Uint8Array> {
    return this.transport.stream('GET /v1/audit/events', { query, signal }, { type: 'application/x-ndjson' });
  }

  /** The newest checkpoint, as a signed note. Keep it where the operator cannot reach. */
  getCheckpoint(options?: CallOptions): Promise<string> {
    return this.text('GET /v1/audit/checkpoint', options);
  }

  /** The key that verifies checkpoints and receipts. */
  async getVerifierKey(options?: CallOptions): Promise<string> {
    return (await this.text('GET /v1/audit/key', options)).trim();
  }

  /** The server's own word on whether its log still matches what was signed. */
  getAuditState(options?: CallOptions): Promise<api.AuditState> {
    return this.transport.send('GET /v1/audit/state', options);
  }

  /** Proves that an event is in the checkpoint of this size, by default the newest. */
  getInclusionProof({
    signal,
    ...query
  }: CallOptions & { position: number; size?: number }): Promise<api.InclusionProof> {
    return this.transport.send('GET /v1/audit/proofs/inclusion', { query, signal });
  }

  /** Proves that the checkpoint of size `to`, by default the newest, extends the one of size `from`. */
  getConsistencyProof({
    signal,
    ...query
  }: CallOptions & { from: number; to?: number }): Promise<api.ConsistencyProof> {
    return this.transport.send('GET /v1/audit/proofs/consistency', { query, signal });
  }

  /** A gate's events, proved to be in the log. Saved as JSON, `holdpoint audit verify` takes it. */
  getReceipt(id: string, options?: CallOptions): Promise<api.Receipt> {
    return this.transport.send('GET /v1/gates/{id}/receipt', { ...options, path: [id] });
  }

  private async text(endpoint: Endpoint, options: CallOptions = {}): Promise<string> {
    const decoder = new TextDecoder();
    let text = '';
    for await (const chunk of this.transport.stream(endpoint, options, { type: 'text/plain' }))
      text += decoder.decode(chunk, { stream: true });
    return text;
  }
}
