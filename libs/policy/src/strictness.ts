import type { Rule, RuleRuling } from '@holdpoint/contracts';

export const STRICTNESS: Record<RuleRuling, number> = { allow: 0, review: 1, manual: 2, deny: 3 };

export const SAYS: Record<RuleRuling, string> = {
  allow: 'allows this',
  deny: 'denies this',
  manual: 'sends this to a person',
  review: 'sends this to a model for review',
};

/** What a rule says, as a sentence that starts with its name. */
export function reasonOf(name: string, { ruling, description }: Rule): string {
  const reason = `${name} ${SAYS[ruling]}${description ? `: ${description}` : ''}`;
  return /[.!?]$/.test(reason) ? reason : `${reason}.`;
}
