export interface Piece {
  text: string;
  isRisky: boolean;
}

/** The whole command in pieces, with each place where an excerpt occurs marked. An excerpt may have been cut. */
export function piecesOf(command: string, excerpts: string[]): Piece[] {
  const riskyAt = new Uint8Array(command.length);
  for (const excerpt of excerpts) {
    const wanted = command.includes(excerpt) ? excerpt : excerpt.replace(/…$/, '');
    if (!wanted) continue;
    for (let at = command.indexOf(wanted); at !== -1; at = command.indexOf(wanted, at + wanted.length)) {
      riskyAt.fill(1, at, at + wanted.length);
    }
  }
  const pieces: Piece[] = [];
  for (let start = 0; start < command.length;) {
    const isRisky = riskyAt[start] === 1;
    const change = riskyAt.indexOf(isRisky ? 0 : 1, start);
    const end = change === -1 ? command.length : change;
    pieces.push({ text: command.slice(start, end), isRisky });
    start = end;
  }
  return pieces;
}
