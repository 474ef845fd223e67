import type { Arg } from '../shell/command';
import { HARMLESS_VALUES, isFolderVariable } from '../tables/effects/projects';
import { REMOTES } from '../tables/effects/remotes';
import { isSteeringVariable } from '../tables/variables';
import type { Effects } from './effects';
import { noteAddresses } from './hosts';

const CHOOSES_ACCOUNT = new Set([...REMOTES.values()].flatMap(({ variables }) => variables));

/** A variable that reaches the programs that run next. */
export function noteVariable(name: string, values: Arg[], effects: Effects): void {
  const isShown = values.length > 0 && values.every(({ unseen }) => !unseen);
  if (
    isShown &&
    HARMLESS_VALUES.some(
      ([names, harmless]) => names(name) && values.every(({ value }) => harmless.test(value)),
    )
  )
    return;
  const parts = values.flatMap((arg) =>
    arg.value
      .split(':')
      .filter((part) => part.replace(/[{}]/g, '') !== `$${name}`)
      .map((value) => ({ ...arg, value })),
  );
  const isOwn = (path: string | null) =>
    path !== null && /^(?:project|scratch)$/.test(effects.places.locate(path, 'read').place);
  if (isShown && isFolderVariable(name) && parts.every((part) => effects.resolve(part).every(isOwn)))
    effects.settings.add(name);
  else if (
    isShown &&
    (name === 'PATH' || CHOOSES_ACCOUNT.has(name)) &&
    !/KEY/.test(name) &&
    !parts.some(({ value }) => /^(?:\/tmp|\.?$)/.test(value))
  )
    effects.add('run', {
      target: `${name}=${values.map(({ value }) => value).join(' or ')}`,
      detail: 'variable',
    });
  else if (isSteeringVariable(name)) effects.unknown('variable');
  else {
    effects.settings.add(name);
    // Tests that are pointed at another machine act on it.
    const isHost = ({ value }: Arg) =>
      /HOST(?:NAME)?$/.test(name) && /^[\w-]{1,63}\.[\w.:-]{1,250}$/.test(value);
    const addresses = values.map((arg) => (isHost(arg) ? { ...arg, value: `tcp://${arg.value}` } : arg));
    noteAddresses('send', addresses, effects);
  }
}
