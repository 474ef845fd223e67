import { Dialog } from '../ui/dialog';
import { COMMIT_KEYS } from '../ui/keys';

/** `key` follows `g` to go there. */
export const SECTIONS = [
  { href: '/', name: 'Inbox', key: 'i' },
  { href: '/tasks', name: 'Tasks', key: 't' },
  { href: '/history', name: 'History', key: 'h' },
  { href: '/audit', name: 'Audit', key: 'l' },
  { href: '/cli', name: 'Terminal', key: 'c' },
  { href: '/settings', name: 'Settings', key: 's' },
];

type Keys = [keys: string, does: string][];

const INBOX: Keys = [
  ['j', 'Next gate'],
  ['k', 'Previous gate'],
  ['o', "Open the gate's page"],
  ['x', 'Clear settled gates'],
];
const GATE: Keys = [
  [`a ${COMMIT_KEYS}`, 'Approve'],
  [`r ${COMMIT_KEYS}`, 'Reject'],
  ['n', 'Write a note'],
  ['Esc', 'Leave a text field'],
];

export function Help({ sections, onClose }: { sections: typeof SECTIONS; onClose: () => void }) {
  const groups = {
    'In the inbox': INBOX,
    'On a gate': GATE,
    'Go to': sections.map(({ key, name }): Keys[number] => [`g ${key}`, name]),
  };
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      <div className="help">
        {Object.entries(groups).map(([heading, keys]) => (
          <section key={heading}>
            <h3 className="label">{heading}</h3>
            <dl>
              {keys.map(([sequence, does]) => (
                <div key={sequence}>
                  <dt>{does}</dt>
                  <dd>
                    {sequence.split(' ').map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p className="faint">
        A letter moves to a button, and {COMMIT_KEYS} presses it, so nothing that you type as text can decide.{' '}
        {COMMIT_KEYS} also sends an answer or a dialog.
      </p>
    </Dialog>
  );
}
