import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { useRole } from '../api/session';
import { Agents } from './agents';
import { Chat } from './chat';
import { Groups } from './groups';
import { People } from './people';
import { PolicyPage } from './policy-page';
import { Tokens } from './tokens';

const TABS = { agents: 'Agents', people: 'People', groups: 'Groups', tokens: 'Tokens', chat: 'Chat' };

export default function SettingsPage() {
  const [path] = useLocation();
  const current = path.split('/')[2];
  // An approver has only their own chat links to manage.
  if (!useRole('auditor')) {
    return (
      <div className="page stack">
        <Chat />
      </div>
    );
  }
  return (
    <div className="page stack">
      <nav className="tabs" aria-label="Settings">
        {Object.entries(TABS).map(([tab, name]) => (
          <Link key={tab} href={`/settings/${tab}`} aria-current={tab === current ? 'page' : undefined}>
            {name}
          </Link>
        ))}
      </nav>
      <Switch>
        <Route path="/settings/agents" component={Agents} />
        <Route path="/settings/agents/:name">{({ name }) => <PolicyPage agent={name} />}</Route>
        <Route path="/settings/people" component={People} />
        <Route path="/settings/groups" component={Groups} />
        <Route path="/settings/tokens" component={Tokens} />
        <Route path="/settings/chat" component={Chat} />
        <Redirect to="/settings/agents" replace />
      </Switch>
    </div>
  );
}
