import type { Gate, LoggedRestart, Restart } from '@holdpoint/contracts';
import { haltsRun } from '@holdpoint/contracts/halt';
import { BAR, field, fieldOf } from '../text/layout';
import { faint, idOf, type Line, line, warning } from '../text/line';
import { textField } from './value';

/** `prompt` and `config.model`, as "the prompt, model". */
export const partsOf = (names: string[]): string =>
  names.map((name) => (name === 'prompt' ? 'the prompt' : name.replace(/^config\./, ''))).join(', ');

export const changesOf = ({ changed }: LoggedRestart): string =>
  changed.length > 0 ? `, with changes to ${partsOf(changed)}` : '';

export const configLines = (config: Restart['config']): Line[] =>
  fieldOf(
    'Config',
    Object.entries(config).map(([name, value]) => line([BAR], faint(`${name}=`), value)),
  );

export function restartLines({ prompt, config, withheld }: Restart): Line[] {
  return [
    ...textField('Prompt', prompt),
    ...configLines(config),
    ...field(
      'Withheld',
      withheld.length > 0 &&
        warning(`${partsOf(withheld)}: masked or erased, so the runner needs its own copy`),
    ),
  ];
}

/** What is left to do once a hold that halted the run has been decided. */
export const afterHalt = (gate: Gate): Line | null =>
  gate.decision && haltsRun(gate)
    ? line('To run it again: restart ', idOf(gate.task), ', with any --prompt or --config')
    : null;
