// Risk is judged on the raw call, so what it quotes from the call is raw too.
import {
  type Ask,
  type Effect,
  type GateRequest,
  hasMask,
  type Inspection,
  type MaskPattern,
} from '@holdpoint/contracts';
import { COPY, maskFields } from './fields';
import { Masker } from './masker';
import { maskRequest } from './request';
import { MASKED_NAME } from './spans';
import { textsOf } from './structure';

const EXCERPT_LENGTH = 300;
/** These two bound the work. Reading only so far is safe because what is shown must be in the masked call. */
const READ_LENGTH = 8192;
const MAX_EXCERPTS = 32;

function cut(text: string): string {
  const end = /[\uD800-\uDBFF]/.test(text.charAt(EXCERPT_LENGTH - 1)) ? EXCERPT_LENGTH - 1 : EXCERPT_LENGTH;
  return text.slice(0, end);
}

/** A name is put together from pieces of the call, so it is hidden if masking took any of its words away. */
function hidesName(masker: Masker, rawAsk: Ask, maskedAsk: Ask): (name: string) => boolean {
  let lost: Set<string> | undefined;
  const wordsOf = (text: string) => text.toLowerCase().split(/[^\p{L}\p{N}]/u);
  const lostWords = () => {
    // Masking returns a part that it leaves alone as it is.
    if (Object.entries(rawAsk).every(([name, part]) => part === maskedAsk[name as keyof Ask]))
      return new Set<string>();
    const [raw = '', masked = ''] = [rawAsk, maskedAsk].map((ask) => textsOf(ask).join(' '));
    const kept = new Set(wordsOf(masked));
    return new Set(wordsOf(raw).filter((word) => word && !kept.has(word)));
  };
  return (name) => {
    if (name === '') return false;
    const words = (lost ??= lostWords());
    return (
      hasMask(name) ||
      (words.size > 0 && wordsOf(name).some((word) => words.has(word))) ||
      masker.identifier(name) !== name
    );
  };
}

/** Two secrets look the same once they are masked, so no grant covers an effect that names one. */
function maskEffect(effect: Effect, isHidden: (name: string) => boolean): Effect {
  const name = (raw: string) => (isHidden(raw) ? MASKED_NAME : raw);
  const masked = maskFields(effect, { kind: COPY, place: COPY, target: name, detail: name, grantable: COPY });
  return [masked.target, masked.detail].includes(MASKED_NAME) ? { ...masked, grantable: 'never' } : masked;
}

/**
 * An excerpt lacks the context that may have marked a part of it as secret. So it is shown only if the masked
 * call shows the very same text.
 */
function maskQuotations(masker: Masker, rawAsk: Ask, maskedAsk: Ask, inspection: Inspection): Inspection {
  const isHidden = hidesName(masker, rawAsk, maskedAsk);
  let visible: string | undefined;
  const isVisible = (text: string) => (visible ??= textsOf(maskedAsk).join(' ')).includes(text);

  const maskExcerpt = (excerpt: string) => {
    const masked = masker.text(excerpt.slice(0, READ_LENGTH), { isShell: true });
    const shown = cut(masked);
    const isWhole = shown === masked && excerpt.length <= READ_LENGTH;
    return isVisible(shown) ? shown + (isWhole ? '' : '…') : null;
  };
  const isPlain = (scope: string) =>
    scope.length <= EXCERPT_LENGTH &&
    masker.text(scope, { isShell: true }) === scope &&
    scope.split(' ').every(isVisible);

  return maskFields(inspection, {
    readOnly: COPY,
    findings: (findings) =>
      findings.map((finding, index) =>
        maskFields(finding, {
          family: COPY,
          // A fixed sentence, never built from the call.
          reason: (reason) => reason,
          excerpt: (excerpt) => (index < MAX_EXCERPTS ? maskExcerpt(excerpt) : null),
        }),
      ),
    boundaries: COPY,
    shell: (shell) => maskFields(shell, { scope: (scope) => (isPlain(scope) ? scope : null) }),
    effects: (effects) => effects.map((effect) => maskEffect(effect, isHidden)),
    project: (project) => (isHidden(project) ? undefined : project),
  });
}

/** A raw request and what was found out about it, in the form in which they may be kept and shown. */
export function maskInspected(
  raw: GateRequest,
  inspection: Inspection,
  patterns: readonly MaskPattern[],
): { request: GateRequest; inspection: Inspection } {
  const masker = new Masker(patterns, textsOf(raw.ask));
  const request = maskRequest(masker, raw);
  return { request, inspection: maskQuotations(masker, raw.ask, request.ask, inspection) };
}
