import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { useRole } from '../api/session';
import { Absences } from './absences';
import { Agents } from './agents';
import { Chat } from './chat';
import { Grants } from './grants';
import { Groups } from './groups';
import { Notifications } from './notifications';
import { People } from './people';
import { PolicyPage } from './policy-page';
import { Rules } from './rules';
import { Tokens } from './tokens';

const TABS = {
  agents: 'Agents',
  rules: 'Rules',
  grants: 'Grants',
  people: 'People',
  groups: 'Groups',
  away: 'Away',
  tokens: 'Tokens',
  chat: 'Chat',
  notifications: 'Notifications',
};
const APPROVER_TABS = {
  chat: TABS.chat,
  notifications: TABS.notifications,
  grants: TABS.grants,
  away: TABS.away,
};

export default function SettingsPage() {
  const [path] = useLocation();
  const isAuditor = useRole('auditor');
  return (
    <div className="page stack">
      <nav className="tabs" aria-label="Settings">
        {Object.entries(isAuditor ? TABS : APPROVER_TABS).map(([tab, name]) => (
          <Link
            key={tab}
            href={`/settings/${tab}`}
            aria-current={path.split('/')[2] === tab ? 'page' : undefined}
          >
            {name}
          </Link>
        ))}
      </nav>
      <Switch>
        <Route path="/settings/chat" component={Chat} />
        <Route path="/settings/notifications" component={Notifications} />
        <Route path="/settings/grants" component={Grants} />
        <Route path="/settings/away" component={Absences} />
        {!isAuditor && <Redirect to="/settings/chat" replace />}
        <Route path="/settings/agents" component={Agents} />
        <Route path="/settings/agents/:name">{({ name }) => <PolicyPage agent={name} />}</Route>
        <Route path="/settings/rules" component={Rules} />
        <Route path="/settings/people" component={People} />
        <Route path="/settings/groups" component={Groups} />
        <Route path="/settings/tokens" component={Tokens} />
        <Redirect to="/settings/agents" replace />
      </Switch>
    </div>
  );
}
