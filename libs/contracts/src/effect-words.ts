// Effects in plain words. It loads nothing, so that a browser or a hook can use it.
import type { Effect, EffectKind } from './effects';

/** The same words say what a call does and what a grant for it allows, so they must never say less than the grant. */
export function describeEffects(effects: readonly Effect[]): string {
  return [...new Set(effects.map(describeEffect))].join('; ');
}

/** Plain text that quotes the call: a surface must escape it. */
export const describeEffect = (effect: Effect): string => WORDS[effect.kind](effect);

function where({ place, target }: Effect): string {
  if (place === 'project') return 'in this project';
  if (place === 'scratch') return 'in temporary folders';
  if (place === 'agent') return "in the agent's own notes and folders";
  if (place === 'protected') return `in ${target}, which can make code run`;
  return target ? `anywhere in ${target}` : 'wherever its variables and input lead';
}

const UNKNOWN: Record<string, string> = {
  code: 'runs inline code',
  variable: 'sets a variable that changes what runs',
  root: 'acts as another user',
  path: 'changes files that it does not name',
  typed: 'types into a running program',
  drops: 'drops a branch, a stash or uncommitted work',
  unchecked: "skips git's hooks",
  many: 'does more things than can be listed',
};

const WORDS: Record<EffectKind, (effect: Effect) => string> = {
  read(effect) {
    if (effect.place !== 'secrets') return `reads ${where(effect)}`;
    return effect.detail === 'search'
      ? 'searches for words such as "token", which may show a secret'
      : 'may show a secret';
  },
  write: (effect) => `writes ${where(effect)}`,
  delete: (effect) => `deletes files ${where(effect)}`,
  check: (effect) =>
    effect.place === 'project'
      ? "runs this project's tests, builds, linters and formatters"
      : `runs tests, builds, linters and formatters ${where(effect)}`,
  git: (effect) => `makes local git changes that drop nothing, ${where(effect)}`,
  install(effect) {
    if (effect.place === 'machine')
      return `installs or removes ${effect.target || 'software'} on this machine`;
    if (effect.detail === 'add') return `adds or removes any package ${where(effect)}`;
    return effect.place === 'project'
      ? "installs this project's dependencies"
      : `installs dependencies ${where(effect)}`;
  },
  fetch: ({ target }) => `fetches from ${target}`,
  send: ({ target }) => `sends data to ${target}`,
  push: ({ target, detail }) =>
    detail ? `pushes ${detail} to ${target}` : `changes branches or tags on ${target || 'a remote'}`,
  remote({ target, detail }) {
    if (detail === 'read') return `reads from ${target}`;
    return detail === 'change' ? `makes changes on ${target}` : `${detail} on ${target}`;
  },
  run(effect) {
    const { target, detail } = effect;
    if (detail === 'pattern') return 'edits every file that a pattern matches';
    if (detail === 'tool') return `calls ${target} with any arguments`;
    if (detail === 'variable') return `runs programs with ${target} set`;
    if (detail === 'reads') return `reads through ${target}`;
    if (detail === 'script') return `runs ${target}, whatever it holds, with any arguments`;
    return `runs ${target} with any arguments`;
  },
  unknown: ({ detail }) => UNKNOWN[detail] ?? 'does something that cannot be read from its text',
};
