import type { ReactNode } from 'react';
import logo from './logo.svg';

/** The frame of a page for someone who is not in yet. */
export function Door({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="door">
      <div className="stack">
        <header>
          <img src={logo} alt="" width={40} height={40} />
          <h1>{title}</h1>
          <p className="faint">Where agents wait for a person before they act.</p>
        </header>
        {children}
      </div>
    </main>
  );
}
