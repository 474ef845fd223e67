/** `key` follows `g` to go there. */
export const SECTIONS = [
  { href: '/', name: 'Inbox', key: 'i' },
  { href: '/tasks', name: 'Tasks', key: 't' },
  { href: '/history', name: 'History', key: 'h' },
  { href: '/audit', name: 'Audit', key: 'l' },
  { href: '/cli', name: 'Terminal', key: 'c' },
  { href: '/settings', name: 'Settings', key: 's' },
];
