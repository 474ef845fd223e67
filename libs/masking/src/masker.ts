import type { MaskPattern } from '@holdpoint/contracts';
import { findCardNumbers } from './detectors/cards';
import { findInCommandLines } from './detectors/command-lines';
import { findByContext, findCookies, findKubernetesSecrets, readCookies } from './detectors/contexts';
import { findProbableTokens, findUnmistakableTokens, FORMAT_KINDS } from './detectors/formats';
import { findNamedValues } from './detectors/named-values';
import { findBesideCues } from './detectors/nearby';
import { findPrivateKeys } from './detectors/private-keys';
import { findInTables } from './detectors/tables';
import { findUrlCredentials } from './detectors/urls';
import { Evaluation } from './judge/executable';
import { CONTEXT_KINDS, type Hint } from './judge/names';
import { Scan } from './scan';
import { blankMasks, hide, isAllBlank, maskOf, type Span } from './spans';
import { WorkspacePatterns } from './workspace-patterns';

const KINDS: ReadonlySet<string> = new Set([...FORMAT_KINDS, ...CONTEXT_KINDS, 'card-number']);

const DETECTORS = [
  findProbableTokens,
  findPrivateKeys,
  findUrlCredentials,
  findCookies,
  findNamedValues,
  findInCommandLines,
  findByContext,
  findKubernetesSecrets,
  findInTables,
  findBesideCues,
  findCardNumbers,
];

/** A mask changes what its neighbours look like, so a text is read again until it stands still. */
const MAX_PASSES = 4;
/** Nothing shorter holds both a context and a secret. */
const SHORTEST_CONTEXT = 5;

/** What the surroundings of a text say about it. */
export interface Surroundings {
  /** The text, from `start` to `end`, is the value of something that names a secret. */
  secret?: { hint: Hint; start?: number; end?: number };
  isShell?: boolean;
  /** The limit of the field. Masks that would pass it are written as `***`, so no other text has to go. */
  maxLength?: number;
}

const named = ({ kind }: Span) => maskOf(kind);
const short = ({ start, end }: Span) => '*'.repeat(Math.min(3, end - start));

function readWhole(
  scan: Scan,
  { hint, start = 0, end = scan.text.length }: NonNullable<Surroundings['secret']>,
): void {
  if (hint.kind === 'cookie' && readCookies(scan, start) > start) return;
  const value = scan.text.slice(start, end);
  scan.literal(end - value.trimStart().length, start + value.trimEnd().length, hint);
}

/** Masks the texts of one call. */
export class Masker {
  private readonly evaluation = new Evaluation();
  private readonly patterns: WorkspacePatterns | undefined;
  private readonly isKind: (kind: string) => boolean;

  /** `texts` are all those of the call, since one may run a variable that another sets. */
  constructor(patterns: readonly MaskPattern[], texts: readonly string[]) {
    this.patterns = patterns.length > 0 ? new WorkspacePatterns(patterns) : undefined;
    this.isKind = (kind) => KINDS.has(kind) || patterns.some(({ name }) => name === kind);
    this.evaluation.read(texts.join('\n'));
  }

  text(text: string, surroundings: Surroundings = {}): string {
    return this.mask(text, surroundings, (scan, isFirstPass) => {
      const { secret } = surroundings;
      if (secret && (isFirstPass || secret.end === undefined)) readWhole(scan, secret);
      if (scan.text.length >= SHORTEST_CONTEXT) for (const detect of DETECTORS) detect(scan);
    });
  }

  /** People filter by identifiers, so one is never masked on a guess. */
  identifier(text: string, maxLength?: number): string {
    return this.mask(text, { maxLength });
  }

  private mask(
    raw: string,
    surroundings: Surroundings,
    guess?: (scan: Scan, isFirstPass: boolean) => void,
  ): string {
    const settle = (write: (span: Span) => string) => {
      let text = raw;
      for (let pass = 0; pass < MAX_PASSES; pass++) {
        const scan = new Scan(blankMasks(text, this.isKind), surroundings.isShell ?? false, this.evaluation);
        if (isAllBlank(scan.text)) break;
        this.patterns?.find(scan);
        findUnmistakableTokens(scan);
        guess?.(scan, pass === 0);
        const masked = scan.spans.length > 0 ? hide(text, scan.text, scan.spans, write) : text;
        if (masked === text) break;
        text = masked;
      }
      return text;
    };
    const masked = settle(named);
    return masked.length > (surroundings.maxLength ?? Infinity) ? settle(short) : masked;
  }
}
