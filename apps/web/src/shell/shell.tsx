import { useEffect, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { client } from '../api/client';
import { connection, joinFeed, listen } from '../api/feed';
import { refresher, useChange } from '../api/queries';
import { forgetSession, sessionChanges, useMe, useRole } from '../api/session';
import { useStore } from '../api/store';
import { pending, trackPending } from '../inbox/pending';
import { keepDevice, turnPushOff } from '../push/device';
import { Commit } from '../ui/commit';
import { Icon } from '../ui/icon';
import { typing, useKeys } from '../ui/keys';
import { Notices } from '../ui/notices';
import { Failure, pageTitle } from '../ui/parts';
import { Text } from '../ui/text';
import { Help, SECTIONS } from './help';
import logo from './logo.svg';
import { notify, notifyStuck, NotifySwitch } from './notifications';
import { Pages } from './pages';

const CONNECTIONS = { connecting: 'Connecting', live: 'Live', down: 'Disconnected' };

export function Shell() {
  const me = useMe();
  const [path, navigate] = useLocation();
  const [isHelpOpen, setHelpOpen] = useState(false);
  const isAuditor = useRole('auditor');
  const sections = SECTIONS.filter(({ href }) => href !== '/audit' || isAuditor);
  const current = `/${path.split('/')[1]}`;
  const state = useStore(connection);
  const signOut = useChange(async () => {
    await turnPushOff();
    await client.signOut();
    sessionChanges.postMessage('out');
    forgetSession();
  });

  useEffect(() => {
    const leaving = new AbortController();
    leaving.signal.addEventListener('abort', listen(refresher));
    trackPending({ onArrival: notify, onStuck: notifyStuck }, leaving.signal);
    joinFeed(me.id, leaving.signal);
    keepDevice(me.id, leaving.signal);
    return () => leaving.abort();
  }, [me.id]);
  useKeys({
    '?': () => setHelpOpen(true),
    ...Object.fromEntries(sections.map(({ key, href }) => [`g ${key}`, () => navigate(href)])),
  });

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <header className="top">
        <Link href="/" className="brand">
          <img src={logo} alt="" width={22} height={22} /> Holdpoint
        </Link>
        <nav aria-label="Sections">
          {sections.map(({ href, name }) => (
            <Link key={href} href={href} aria-current={href === current ? 'page' : undefined}>
              {name}
              {href === '/' && <WaitingCount />}
            </Link>
          ))}
        </nav>
        <div className="tools">
          <span className={`connection ${state}`} role="status">
            {CONNECTIONS[state]}
          </span>
          <NotifySwitch />
          <button
            className="quiet square wide-only"
            aria-label="Keyboard help"
            onClick={() => setHelpOpen(true)}
          >
            <Icon name="keyboard" />
          </button>
          <span className="who" title={`${me.roles.join(', ')} in the workspace ${me.workspace}`}>
            <Text of={me.name} />
          </span>
          <Commit
            className="quiet square"
            aria-label="Sign out"
            title="Sign out"
            onCommit={() => signOut.mutate()}
          >
            <Icon name="leave" />
          </Commit>
        </div>
      </header>
      <main id="main" tabIndex={-1}>
        <Pages />
        {/* It floats, because a banner would move the page under the pointer. */}
        <div className="toasts">
          <Warnings />
          <Failure error={signOut.error} />
        </div>
      </main>
      {isHelpOpen && <Help sections={sections} onClose={() => setHelpOpen(false)} />}
    </div>
  );
}

function Warnings() {
  const state = useStore(connection);
  const { gates, error } = useStore(pending);
  const isTypingNowhere = useStore(typing) === 'nowhere';
  return (
    <>
      {state === 'down' && (
        <p className="toast" role="alert">
          <Icon name="warning" /> Disconnected, so this page may be out of date. It catches up by itself.
        </p>
      )}
      {/* The feed can be live while the gates that it tells of cannot be read. */}
      {state === 'live' && gates && error && (
        <p className="toast" role="alert">
          <Icon name="warning" /> The inbox could not be read, so it may be out of date. It tries again by
          itself.
        </p>
      )}
      <Notices />
      {isTypingNowhere && (
        <p className="toast" role="status">
          <Icon name="keyboard" /> You are typing outside a field, so shortcuts are off until you pause or
          press Esc.
        </p>
      )}
    </>
  );
}

/** In the navigation, and in the tab's title. */
function WaitingCount() {
  const count = useStore(pending).gates?.size ?? 0;
  const title = useStore(pageTitle);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ''}${title} · Holdpoint`;
    return () => void (document.title = 'Holdpoint');
  }, [count, title]);
  return count > 0 && <span className="count">{count > 999 ? '999+' : count}</span>;
}
