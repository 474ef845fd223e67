/** Tables write their lists as words with white space between them. */
export const list = (text: string): string[] => text.split(/\s/).filter(Boolean);

export const setOf = (text: string): ReadonlySet<string> => new Set(list(text));

/** Spreads a table whose keys each name several programs. A map, so that `constructor` is just a name. */
export const byName = <T>(table: Record<string, T>): ReadonlyMap<string, T> =>
  new Map(
    Object.entries(table).flatMap(([names, entry]) => list(names).map((name) => [name, entry] as const)),
  );

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** `*` matches any run of characters. It never backtracks. */
export const matchesGlob = (glob: string, text: string): boolean => testOf(glob)(text);

function testOf(glob: string): (text: string) => boolean {
  const [first = '', ...middle] = glob.split('*');
  const last = middle.pop();
  if (last === undefined) return (text) => text === glob;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let position = first.length;
    for (const piece of middle) {
      const found = text.indexOf(piece, position);
      if (found < 0) return false;
      position = found + piece.length;
    }
    return position <= text.length - last.length;
  };
}

/** A test for any of the listed globs. */
export function anyOf(globs: string): (text: string) => boolean {
  const exact = setOf(globs);
  const wild = [...exact].filter((glob) => glob.includes('*'));
  if (wild.length === 0) return (text) => exact.has(text);
  // Most texts hold the longest piece of no glob, which one search shows.
  const longest = (glob: string) => glob.split('*').reduce((a, b) => (b.length > a.length ? b : a));
  const anyPiece = new RegExp(wild.map((glob) => longest(glob).replace(/[^\w]/g, '\\$&')).join('|'));
  const tests = wild.map(testOf);
  return (text) => exact.has(text) || (anyPiece.test(text) && tests.some((matches) => matches(text)));
}

/** The lower-case words of a name such as `db:migrate`, `deploy_prod.sh` or `publishToMaven`. */
export const wordsOfName = (name: string): string[] =>
  /^[A-Za-z][a-z]{0,40}$/.test(name)
    ? [name.toLowerCase()]
    : name
        .slice(0, 200)
        .replace(/([a-z])([A-Z])/g, '$1 $2')
        .toLowerCase()
        .split(/[^a-z0-9]/)
        .filter(Boolean);

/** Whether a path has a `.`, a `..` or an empty name in it. Few do, and normalising one is slow. */
export const isUntidy = (path: string): boolean => /(?:^|\/)\.{1,2}(?:\/|$)|\/\/|.\/$|^$/.test(path);
