import type { Gate } from '@holdpoint/contracts';
import { brief } from '../card/text';
import type { GateService } from '../gate-service';
import type { Upload } from '../platform';

interface Image {
  id: string;
  name: string;
  caption: string;
}

/** One group for each capture, so that before and after are side by side, and no upload passes 16 MiB. */
export function imagesOf({ ask }: Gate): Image[][] {
  if (ask.kind !== 'visual') return [];
  const groups = ask.captures.map((capture, index) =>
    (['before', 'after'] as const).flatMap((side) => {
      const id = capture[side];
      return id
        ? [{ id, name: `capture-${index + 1}-${side}`, caption: `${brief(capture.label, 150)}: ${side}` }]
        : [];
    }),
  );
  return groups.filter((group) => group.length > 0);
}

/** Those of a group that can be had. */
export async function loadImages(
  gates: GateService,
  workspace: string,
  gate: Gate,
  group: number,
): Promise<Upload[]> {
  const uploads: Upload[] = [];
  for (const { id, name, caption } of imagesOf(gate)[group] ?? []) {
    const image = await gates.image(workspace, gate.id, id);
    if (!image) continue;
    const type = image.type as Upload['type'];
    uploads.push({ name: `${name}.${type.replace('image/', '')}`, type, bytes: image.bytes, caption });
  }
  return uploads;
}
