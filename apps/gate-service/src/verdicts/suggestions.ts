import {
  type AskOf,
  canonicalJson,
  hasMask,
  isPatched,
  type JsonObject,
  mergePatch,
  ProblemError,
  readOwnJson,
  writeJson,
} from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee } from '../callers';
import { notFound } from '../directory';
import { GateReader } from '../gates';
import { Redaction } from '../masking';

const MASK = /\[masked:[a-z][a-z0-9-]{0,39}\]/g;
/** Like a password, so that it is masked where its context says so, and only there. */
const PROBE = /Tq7mZx\d+vK/g;
const probe = (nth: number) => `Tq7mZx${nth}vK`;

const refusal = (why: string) => new ProblemError('invalid_request', `suggest ${why}`);

/** A patch is stored and run as it was written, so one that masking would touch is refused and not masked. */
@Injectable()
export class Suggestions {
  constructor(
    private readonly reader: GateReader,
    private readonly redaction: Redaction,
  ) {}

  async assertFit(caller: Caller, gateId: string, suggest: JsonObject): Promise<void> {
    const { gate } = await this.reader.read(caller.workspace, gateId);
    if (!gate) throw notFound('gate');
    // The aggregate refuses these.
    if (!canSee(caller, gate.agent) || gate.ask.kind !== 'tool') return;
    if (hasMask(writeJson(suggest)))
      throw refusal(
        'has a mask in it, which would be run as it stands. Leave that value out, or send a note.',
      );

    const { ask } = gate;
    let masks = 0;
    const probed = readOwnJson<JsonObject>(writeJson(ask.args).replace(MASK, () => probe(masks++)));
    const [alone, before, after] = await Promise.all([
      this.masked(caller, ask, suggest),
      this.masked(caller, ask, probed),
      this.masked(caller, ask, mergePatch(probed, suggest)),
    ]);
    if (canonicalJson(alone) !== canonicalJson(suggest) || !isPatched(after, suggest))
      throw refusal(
        'holds what looks like a secret, and no secret is stored. Leave that value out, or send a note.',
      );
    const shown = new Set(writeJson(before).match(PROBE));
    if (
      writeJson(after)
        .match(PROBE)
        ?.some((each) => !shown.has(each))
    )
      throw refusal('changes what marks another value as a secret, which would then be shown. Send a note.');
  }

  private async masked(caller: Caller, { name }: AskOf<'tool'>, args: JsonObject): Promise<JsonObject> {
    const request = { task: { key: '-' }, callId: '-', ask: { kind: 'tool', name, args } } as const;
    return ((await this.redaction.inspect(caller, request)).request.ask as AskOf<'tool'>).args;
  }
}
