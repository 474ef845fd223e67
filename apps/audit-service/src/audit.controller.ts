import { COMMANDS, type Payloads, ProblemError, type Reply } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { Alerts } from './alerts';
import { Sender } from './sending/sender';
import { Signer } from './signer';
import { Tiles } from './tree/tiles';
import { type Tree, Trees } from './tree/trees';

const inBase64 = (hashes: Buffer[]) => hashes.map((hash) => hash.toString('base64'));

@Controller()
export class AuditController {
  constructor(
    private readonly database: Database,
    private readonly trees: Trees,
    private readonly signer: Signer,
    private readonly alerts: Alerts,
    private readonly sender: Sender,
  ) {}

  @MessagePattern(COMMANDS.readCheckpoint.subject)
  async checkpoint(@Payload() { workspace }: Payloads['readCheckpoint']): Reply<'readCheckpoint'> {
    const { checkpoint, origin } = await this.treeOf(workspace);
    return { checkpoint, key: this.trees.verifierKey(origin) };
  }

  @MessagePattern(COMMANDS.readAuditState.subject)
  async state(@Payload() { workspace }: Payloads['readAuditState']): Reply<'readAuditState'> {
    const { origin, size, checkpoint, signedAt } = await this.treeOf(workspace);
    // Before the alerts, so that a comparison is never shown without what it found.
    const [compared] = await this.database.query<{ size: number; at: Date }>(
      'SELECT finished_size::float8 AS size, finished_at AS at FROM audit.comparisons WHERE origin = $1 AND finished_at IS NOT NULL',
      [origin],
    );
    const alerts = await this.alerts.of(workspace);
    return {
      status: alerts.some(({ endedAt }) => !endedAt) ? 'alert' : compared ? 'verified' : 'comparing',
      origin,
      key: this.trees.verifierKey(origin),
      logSize: (await readHeads(this.database, workspace)).get(workspace) ?? 0,
      checkpoint: { size, root: checkpoint.split('\n')[2] ?? '', signedAt: signedAt.toISOString() },
      comparison: compared ? { size: compared.size, finishedAt: compared.at.toISOString() } : null,
      alerts,
      deliveries: await this.sender.deliveries(origin),
    };
  }

  @MessagePattern(COMMANDS.proveInclusion.subject)
  async inclusion(@Payload() request: Payloads['proveInclusion']): Reply<'proveInclusion'> {
    const { workspace, positions } = request;
    const last = positions.reduce((most, position) => Math.max(most, position));
    const tree = await this.treeOf(workspace, request.size ?? last);
    const size = request.size ?? tree.size;
    requireWithin('size', size, tree.size);
    const tiles = new Tiles(this.database, tree.origin);
    const proofs: string[][] = [];
    for (const position of positions) {
      requireWithin('position', position, size);
      proofs.push(inBase64(await tiles.inclusionProof(position, size)));
    }
    return { checkpoint: tree.checkpoint, size, proofs };
  }

  @MessagePattern(COMMANDS.proveConsistency.subject)
  async consistency(@Payload() request: Payloads['proveConsistency']): Reply<'proveConsistency'> {
    const tree = await this.treeOf(request.workspace);
    const { from, to = tree.size } = request;
    requireWithin('to', to, tree.size);
    requireWithin('from', from, to);
    const proof = await new Tiles(this.database, tree.origin).consistencyProof(from, to);
    return { from, to, proof: inBase64(proof) };
  }

  @MessagePattern(COMMANDS.listLogsBehind.subject)
  async behind(): Reply<'listLogsBehind'> {
    return { workspaces: await this.alerts.workspacesBehind() };
  }

  /** The workspace's tree, grown first if it lacks a position that the log has. */
  private async treeOf(workspace: string, position = 0): Promise<Tree> {
    const known = await this.trees.find(workspace);
    if (known && known.size >= position) return known;
    const head = (await readHeads(this.database, workspace)).get(workspace);
    if (head === undefined) throw new ProblemError('not_found', `There is no workspace "${workspace}".`);
    await this.signer.grow(workspace);
    const tree = await this.trees.find(workspace);
    if (tree && (tree.size >= position || position > head)) return tree;
    throw new ProblemError(
      'unavailable',
      `No checkpoint covers position ${position} yet. Try again shortly; \`holdpoint audit status\` says if signing has stopped.`,
    );
  }
}

function requireWithin(field: string, value: number, most: number): void {
  if (value < 1 || value > most)
    throw new ProblemError('invalid_request', `${field} must be from 1 to ${most}, the size of the tree.`);
}
