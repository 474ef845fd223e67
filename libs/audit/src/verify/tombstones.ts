/** The tombstones that no event has accounted for yet. A pruned log has many millions, so each is a bit. */
export class Tombstones {
  size = 0;
  private bits = new Uint8Array(1024);
  /** The latest time of any event so far, and what it was at each tombstone where it had changed. */
  private latest = '';
  private readonly marks = { positions: [] as number[], times: [] as string[] };

  noteEvent(time: string): void {
    if (time > this.latest) this.latest = time;
  }

  /** In rising order. */
  add(position: number): void {
    const byte = Math.floor(position / 8);
    if (byte >= this.bits.length) {
      const larger = new Uint8Array(byte * 2);
      larger.set(this.bits);
      this.bits = larger;
    }
    this.bits[byte]! |= 1 << (position % 8);
    this.size++;
    if (this.marks.times.at(-1) === this.latest) return;
    this.marks.positions.push(position);
    this.marks.times.push(this.latest);
  }

  has(position: number): boolean {
    return ((this.bits[Math.floor(position / 8)] ?? 0) & (1 << (position % 8))) !== 0;
  }

  delete(position: number): boolean {
    if (!Number.isInteger(position) || !this.has(position)) return false;
    this.bits[Math.floor(position / 8)]! &= ~(1 << (position % 8));
    this.size--;
    return true;
  }

  first(): number | undefined {
    if (this.size === 0) return undefined;
    let position = this.bits.findIndex((byte) => byte !== 0) * 8;
    while (!this.has(position)) position++;
    return position;
  }

  /** The time that the log had reached when it came to this tombstone. */
  timeAt(position: number): string {
    const { positions, times } = this.marks;
    let [low, high] = [0, positions.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (positions[middle]! <= position) low = middle;
      else high = middle - 1;
    }
    return times[low]!;
  }
}
