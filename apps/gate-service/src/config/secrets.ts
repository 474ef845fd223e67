import {
  type AgentEntry,
  type Config,
  type FieldError,
  hasMask,
  invalidFields,
  MASK_START,
} from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';
import type { Caller } from '../callers';
import { Redaction } from '../masking';
import { isSame } from './applying';

type Typed = Partial<Record<'when' | 'description' | 'pattern', string>>;
const FIELDS = ['when', 'description', 'pattern'] as const;

/** A pattern with a class or a repeat describes secrets. One without may be the secret itself. */
const isFormat = ({ pattern = '' }: Typed) => /(?<!\\)[*+{[]/.test(pattern);

/** A rule or a pattern. `list` names the one that holds it, however the file is ordered. */
interface Place {
  list: string;
  path: FieldError['path'];
  item: Typed;
}

/**
 * Rules and patterns are stored as they were typed, so one may hold a secret. An export masks it, and an item that
 * comes back just as it was exported stands for the one that is stored.
 */
@Injectable()
export class Secrets {
  constructor(private readonly redaction: Redaction) {}

  async hide(caller: Caller, config: Config): Promise<Config> {
    const hidden = structuredClone(config);
    const fields = placesIn(hidden).flatMap(({ item }) =>
      FIELDS.flatMap((field) => (item[field] === undefined || isFormat(item) ? [] : { item, field })),
    );
    const { texts } = await this.redaction.mask(caller, {
      texts: fields.map(({ item, field }) => item[field]),
    });
    for (const [index, { item, field }] of fields.entries()) item[field] = texts[index];
    return hidden;
  }

  async restore(caller: Caller, config: Config, readSaved: () => Promise<Config>): Promise<Config> {
    const restored = structuredClone(config);
    const masked = placesIn(restored).filter(({ item }) => FIELDS.some((field) => hasMask(item[field])));
    if (masked.length === 0) return config;
    const saved = await readSaved();
    const originals = placesIn(saved);
    const exported = placesIn(await this.hide(caller, saved));
    const errors = masked.flatMap(({ list, path, item }) => {
      const index = exported.findIndex((each) => each.list === list && isSame(each.item, item));
      if (index === -1) {
        const message = `has a secret that an export left out as ${MASK_START}…], and is not the one that is saved here; write it out in full`;
        return { path, message };
      }
      // Two may differ only in their secrets.
      exported.splice(index, 1);
      Object.assign(item, originals.splice(index, 1)[0]!.item);
      return [];
    });
    if (errors.length > 0) throw invalidFields(errors);
    return restored;
  }

  /** Labels are only ever stored masked. */
  async maskLabels(by: Pick<Caller, 'patterns'>, agents: AgentEntry[]): Promise<AgentEntry[]> {
    const { all } = await this.redaction.mask(by, { all: agents.map(({ labels = {} }) => ({ labels })) });
    return agents.map((agent, index) => ({ ...agent, ...all[index] }));
  }
}

function placesIn({ rules, masking, agents = [] }: Config): Place[] {
  const of = (items: Typed[] = [], list: string, ...path: Place['path']) =>
    items.map((item, index) => ({ list, path: [...path, index], item }));
  return [
    ...of(rules, 'rules', 'rules'),
    ...of(masking, 'masking', 'masking'),
    ...agents.flatMap(({ name, policy }, index) =>
      (['interactive', 'unattended'] as const).flatMap((part) =>
        of(policy?.[part]?.rules, `${name}/${part}`, 'agents', index, 'policy', part, 'rules'),
      ),
    ),
  ];
}
