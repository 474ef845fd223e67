import { Component, lazy, type ReactNode, Suspense, useEffect } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { GatePage } from '../gate/gate-page';
import { HistoryPage } from '../history/history-page';
import { InboxPage } from '../inbox/inbox-page';
import { TaskPage } from '../tasks/task-page';
import { TasksPage } from '../tasks/tasks-page';
import { Awaited, Empty } from '../ui/parts';
import { LoginPage } from './login-page';

const AuditPage = lazy(() => import('../audit/audit-page'));
const SettingsPage = lazy(() => import('../settings/settings-page'));
const TerminalPage = lazy(() => import('../terminal/terminal-page'));

export function Pages() {
  const [path] = useLocation();
  useEffect(() => {
    scrollTo(0, 0);
  }, [path]);
  return (
    <Boundary key={path}>
      <Suspense fallback={<Awaited error={null} />}>
        <Switch>
          <Route path="/" component={InboxPage} />
          <Route path="/tasks" component={TasksPage} />
          <Route path="/tasks/:taskId">{({ taskId }) => <TaskPage id={taskId} />}</Route>
          <Route path="/tasks/:taskId/gates/:gateId">{({ gateId }) => <GatePage id={gateId} />}</Route>
          <Route path="/history" component={HistoryPage} />
          <Route path="/audit" component={AuditPage} />
          <Route path="/login" component={LoginPage} />
          <Route path="/cli" component={TerminalPage} />
          <Route path="/settings/*?" component={SettingsPage} />
          <Route>
            <Empty icon="search" title="There is no such page">
              <Link href="/">Go to the inbox</Link>
            </Empty>
          </Route>
        </Switch>
      </Suspense>
    </Boundary>
  );
}

/** A page that cannot be drawn whole is not drawn at all, so nothing can be approved from it. */
class Boundary extends Component<{ children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError = () => ({ hasFailed: true });

  override render() {
    if (!this.state.hasFailed) return this.props.children;
    return (
      <Empty icon="warning" title="This page could not be shown">
        <p>Holdpoint may have been updated, or be out of reach.</p>
        <button onClick={() => location.reload()}>Reload</button>
      </Empty>
    );
  }
}
