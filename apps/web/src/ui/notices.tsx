// What a person must hear of, wherever they have gone meanwhile. Each stays until it is dismissed.
import type { ReactNode } from 'react';
import { personId } from '../api/session';
import { Store, useStore } from '../api/store';
import { Icon } from './icon';

const notices = new Store<[about: string, words: ReactNode][]>([]);
personId.subscribe(() => notices.set([]));

export const dismiss = (about: string): void => notices.set(notices.get().filter(([key]) => key !== about));

export function announce(about: string, words: ReactNode): void {
  dismiss(about);
  notices.set([...notices.get(), [about, words]]);
}

export function Notices() {
  return useStore(notices).map(([about, words]) => (
    <div key={about} className="toast notice" role="alert">
      <Icon name="warning" />
      <p>{words}</p>
      <button className="square" aria-label="Dismiss" onClick={() => dismiss(about)}>
        <Icon name="cross" />
      </button>
    </div>
  ));
}
