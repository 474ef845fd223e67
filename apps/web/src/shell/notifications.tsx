import type { Gate } from '@holdpoint/client';
import { taskName, textOf } from '@holdpoint/console';
import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { gatePath } from '../api/client';
import { session } from '../api/session';
import { areStuck, summaryOf } from '../gate/words';
import { Icon } from '../ui/icon';

const SETTING = 'holdpoint-notify';

const isAvailable = isSecureContext && 'Notification' in window;
const isOn = () =>
  isAvailable && Notification.permission === 'granted' && localStorage.getItem(SETTING) === 'on';

/** Tells of a gate that has begun to wait for a person. */
export function notify(gate: Gate): void {
  const title = `${gate.risk.level === 'danger' ? 'Danger: ' : ''}${textOf(taskName(gate.task, 50))}`;
  show(title, textOf(summaryOf(gate)), gatePath(gate));
}

export function notifyStuck(gates: Gate[]): void {
  if (session.get()?.roles.includes('admin'))
    show(areStuck(gates.length), 'Nobody can approve a stuck gate. Reassign or reject it.', '/');
}

function show(title: string, body: string, path: string): void {
  if (!isOn() || document.hasFocus()) return;
  try {
    // The tag makes one notification of what every tab shows.
    const shown = new Notification(title, { body, tag: path });
    shown.onclick = () => {
      focus();
      navigate(path);
      shown.close();
    };
  } catch {
    // A phone's browser allows them only from a service worker. The inbox must go on.
  }
}

export function NotifySwitch() {
  const [isPressed, setPressed] = useState(isOn);
  const [isBlocked, setBlocked] = useState(false);
  const toggle = async () => {
    const permission = isPressed ? null : await Notification.requestPermission();
    localStorage.setItem(SETTING, permission === 'granted' ? 'on' : 'off');
    setPressed(isOn());
    setBlocked(permission === 'denied');
  };
  if (!isAvailable) return null;
  return (
    <>
      <button
        className="quiet square wide-only"
        aria-label="Notify me of new gates"
        title="Notify me of new gates"
        aria-pressed={isPressed}
        onClick={() => void toggle()}
        onBlur={() => setBlocked(false)}
      >
        <Icon name="bell" />
      </button>
      {isBlocked && (
        <div className="toasts">
          <p className="toast" role="alert">
            Your browser blocks notifications from this site. Allow them in its site settings.
          </p>
        </div>
      )}
    </>
  );
}
