import { spawn } from 'node:child_process';

/** The link has been printed, so a machine with no browser loses nothing. */
export function openBrowser(url: string): void {
  const hasScreen = process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const opener = process.platform === 'darwin' ? 'open' : hasScreen && 'xdg-open';
  if (!opener) return;
  spawn(opener, [url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}
