import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queries } from './api/queries';
import { App } from './shell/app';
import './styles/base.css';
import './styles/controls.css';
import './styles/keys.css';
import './styles/shell.css';
import './styles/inbox.css';
import './styles/gate.css';
import './styles/ask.css';
import './styles/pages.css';
import './styles/audit.css';

createRoot(document.getElementById('app')!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
