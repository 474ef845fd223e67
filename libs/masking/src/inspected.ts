// Risk is judged on the raw call, so what it quotes from the call is raw too.
import type { Ask, GateRequest, Inspection, MaskPattern } from '@holdpoint/contracts';
import { COPY, maskFields } from './fields';
import { Masker } from './masker';
import { maskRequest } from './request';
import { textsOf } from './structure';

const EXCERPT_LENGTH = 300;
/** These two bound the work. Reading only so far is safe because what is shown must be in the masked call. */
const READ_LENGTH = 8192;
const MAX_EXCERPTS = 32;

function cut(text: string): string {
  const end = /[\uD800-\uDBFF]/.test(text.charAt(EXCERPT_LENGTH - 1)) ? EXCERPT_LENGTH - 1 : EXCERPT_LENGTH;
  return text.slice(0, end);
}

/**
 * An excerpt lacks the context that may have marked a part of it as secret. So it is shown only if the masked
 * call shows the very same text.
 */
function maskQuotations(masker: Masker, maskedAsk: Ask, inspection: Inspection): Inspection {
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
  return { request, inspection: maskQuotations(masker, request.ask, inspection) };
}
