import type { DangerFamily, Finding } from '@holdpoint/contracts';

export interface Danger {
  family: DangerFamily;
  /** A fixed sentence, never built from the call. */
  reason: string;
}

const MAX_FINDINGS = 20;

/** A family's first finding is kept even past the cap: a policy may switch off all the families before it. */
export class Findings {
  readonly all: Finding[] = [];

  hasRoomFor({ family }: Danger): boolean {
    return this.all.length < MAX_FINDINGS || !this.all.some((finding) => finding.family === family);
  }

  add(danger: Danger, excerpt: string | null): void {
    const { family, reason } = danger;
    const repeated = this.all.some((finding) => finding.reason === reason && finding.excerpt === excerpt);
    if (!repeated && this.hasRoomFor(danger)) this.all.push({ family, reason, excerpt });
  }
}
