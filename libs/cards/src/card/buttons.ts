import { lastingOffer } from '@holdpoint/console';
import type { AskOf, Gate } from '@holdpoint/contracts';
import { dataOf, type Verb } from './actions';
import type { Button } from './model';
import { brief } from './text';

/** What people have done to a gate's card in one chat. */
export interface View {
  /** For each question, the places of the options that are picked. */
  picks: number[][];
  page: number;
  /** Show all has been delivered. */
  isWholeShown: boolean;
  /** The platform would not take what Show all sent. */
  hasWholeFailed?: boolean;
  isPlain: boolean;
}
export const FRESH_VIEW: View = { picks: [], page: 0, isWholeShown: false, isPlain: false };

const PER_ROW = 5;
/** What a phone shows side by side without shortening a label. */
const ROW_UNITS = 30;
const LABEL_UNITS = 48;

/** The buttons of a pending gate. Where the view is partial, none of them approves. */
export function buttonsOf(gate: Gate, view: View, isPartial: boolean, mostRows: number): Button[][] {
  const { id, ask, safetyHold, grantOffer } = gate;
  const button = (label: string, verb: Verb, style?: Button['style']): Button => ({
    label,
    data: dataOf(verb, id),
    style,
  });
  const isSoft = safetyHold?.enforcement === 'soft';
  const reject = button(
    isSoft ? 'Deny' : ask.kind === 'plan' ? 'Keep planning' : 'Reject',
    'reject',
    'danger',
  );
  const note = button(ask.kind === 'plan' ? 'Say what to change' : 'Reject with a note', 'write');
  const more = isSoft ? [] : [ask.kind === 'tool' ? [note, button('Payload', 'payload')] : [note]];

  if (isPartial) return [[button('Show all', 'whole', 'primary'), reject], ...more];
  if (ask.kind === 'question') return questionButtons(id, ask, view, reject, mostRows);
  if (isSoft) return [[button('Allow', 'approve', 'primary'), reject]];
  if (ask.kind === 'plan') {
    return [
      [button('Approve, auto-accept edits', 'edits', 'primary')],
      [button('Approve, ask before edits', 'approve', 'primary')],
      [reject, note],
    ];
  }
  const grant = grantOffer ? [[button('Allow for this task', 'grant')]] : [];
  const always = lastingOffer(gate) ? [[button('Always in this project', 'always')]] : [];
  return [[button('Approve', 'approve', 'primary'), reject], ...grant, ...always, ...more];
}

/** Where no question takes several options, the last pick is the answer. */
export const needsSubmit = ({ questions }: AskOf<'question'>): boolean =>
  questions.some(({ multiple, options }) => multiple || !options?.length);

function questionButtons(id: string, ask: AskOf<'question'>, view: View, reject: Button, mostRows: number) {
  const groups = ask.questions.map(({ options = [], multiple }, index) =>
    options.map(({ label }, place): Button => {
      const isPicked = view.picks[index]?.includes(place);
      const tick = isPicked ? '✅ ' : multiple ? '⬜ ' : '';
      const number = ask.questions.length > 1 ? `Q${index + 1}: ` : '';
      const text = brief(label, LABEL_UNITS).trim() || '⟨blank⟩';
      return { label: tick + number + text, data: dataOf('pick', id, index, place) };
    }),
  );
  const roomy = groups.flatMap((group) => rowsOf(group, ROW_UNITS));
  const rows = roomy.length < mostRows ? roomy : groups.flatMap((group) => rowsOf(group, Infinity));
  const pages = Math.max(1, Math.ceil(rows.length / (mostRows - 1)));
  const page = view.page % pages;
  const last: (Button | false)[] = [
    rows.length > 0 && needsSubmit(ask) && { label: 'Submit', data: dataOf('submit', id), style: 'primary' },
    pages > 1 && { label: `More (${page + 1}/${pages})`, data: dataOf('page', id, (page + 1) % pages) },
    { label: 'Type an answer', data: dataOf('write', id, 'answer') },
    reject,
  ];
  return [...rows.slice(page * (mostRows - 1), (page + 1) * (mostRows - 1)), last.filter((each) => !!each)];
}

export function rowsOf(buttons: Button[], units: number): Button[][] {
  // A pick's tick is left out of the count, so that buttons do not move under a finger.
  const longest = Math.max(1, ...buttons.map(({ label }) => label.replace(/^[✅⬜] /u, '').length));
  const perRow = Math.min(PER_ROW, Math.max(1, Math.floor(units / longest)));
  return Array.from({ length: Math.ceil(buttons.length / perRow) }, (_, row) =>
    buttons.slice(row * perRow, (row + 1) * perRow),
  );
}
