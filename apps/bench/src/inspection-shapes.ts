// Arguments built to make inspection slow, each about as many bytes of JSON as is asked for.
import type { MaskPattern } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';

export interface Shape {
  name: string;
  args: (bytes: number) => JsonObject;
  patterns?: MaskPattern[];
}

const times = (unit: string, bytes: number) => Math.floor(bytes / (JSON.stringify(unit).length - 2));
const repeated = (unit: string) => (bytes: number) => ({ command: unit.repeat(times(unit, bytes)) });
const numbered = <T>(count: number, make: (id: string) => T): T[] =>
  Array.from({ length: Math.floor(count) }, (_, index) => make(index.toString(36).padStart(4, '0')));
const lines = (line: (id: string) => string) => (bytes: number) => ({
  command: numbered(times(line('0000'), bytes), line).join(''),
});
const manyKeys = (bytes: number) => Object.fromEntries(numbered(bytes / 10, (id) => [`k${id}`, 1]));

const PATTERNS = numbered(50, (id) => ({ name: `format-${id}`, pattern: `\\bacme${id}_[A-Za-z0-9]{12,40}` }));
const SCRIPT = 'cd /srv/app && git status --short | grep -v "^??" > changes.txt\n';

export const SHAPES: Shape[] = [
  { name: 'ordinary script', args: repeated(SCRIPT) },
  { name: 'one long word', args: repeated('aB3x') },
  {
    name: 'deep shell nesting',
    args: (bytes) => ({ command: '$(echo '.repeat(bytes / 8) + ')'.repeat(bytes / 8) }),
  },
  { name: 'long pipeline', args: (bytes) => ({ command: `${repeated('cat a | ')(bytes).command}sh` }) },
  { name: 'many small strings', args: (bytes) => ({ items: numbered(bytes / 8, (id) => `s${id}`) }) },
  { name: 'many keys', args: manyKeys },
  { name: 'many keys and one secret', args: (bytes) => ({ ...manyKeys(bytes), password: 'Zq8xK2vB7mWt' }) },
  {
    name: 'many secret-named keys',
    args: (bytes) => Object.fromEntries(numbered(bytes / 28, (id) => [`${id}_token`, `Zq8x${id}K2vB`])),
  },
  { name: 'many provider tokens', args: lines((id) => `echo ghp_${id.repeat(9)}\n`) },
  { name: 'many assignments', args: lines((id) => `DB_PASSWORD=Zq8x${id}K2vB\n`) },
  { name: 'many passwords in options', args: lines((id) => `mysql -pZq8x${id}K2vB shop\n`) },
  { name: 'repeated token prefixes', args: repeated('sk-eyJ-ghp_') },
  { name: 'repeated names', args: repeated('token=') },
  { name: 'repeated names in prose', args: repeated('password for ') },
  { name: 'repeated URL starts', args: repeated('a://b:c@') },
  { name: 'repeated programs', args: repeated('curl "mysql echo ') },
  { name: 'unclosed quotes', args: repeated(`secret="a secret='b secret=\\"c `) },
  { name: 'PEM headers', args: repeated('-----BEGIN PRIVATE KEY-----\n') },
  { name: 'imitation masks', args: repeated('password=[masked:password]x ') },
  { name: '50 patterns, no match', args: repeated(SCRIPT), patterns: PATTERNS },
  {
    name: '50 patterns, many matches',
    args: lines((id) => `echo acme0007_${id.repeat(4)}\n`),
    patterns: PATTERNS,
  },
  {
    name: '50 patterns, many small strings',
    args: (bytes) => ({ items: numbered(bytes / 8, (id) => `s${id}`) }),
    patterns: PATTERNS,
  },
  {
    name: 'a pattern that matches it all',
    args: repeated('aB3x'),
    patterns: [{ name: 'long', pattern: '\\w{32,}' }],
  },
];
