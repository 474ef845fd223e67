const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';

const PATHS = {
  tool: 'M5 7l5 5-5 5M13 17h6',
  question: 'M8.5 9a3.5 3.5 0 1 1 5.2 3.1C12.6 12.7 12 13.4 12 14.8M12 19v.01',
  visual: 'M4 5h16v14H4zM4 16l5-5 4 4 2-2 5 5M15.5 9v.01',
  model_change: 'M4 8h15l-3.5-3.5M20 16H5l3.5 3.5',
  plan: 'M10 6h10M10 12h10M10 18h10M4.5 6h1M4.5 12h1M4.5 18h1',
  workflow: 'M4 4h6v6H4zM14 14h6v6h-6zM7 10v7h7',
  clock: `${CIRCLE}M12 7v5l3 2`,
  pause: `${CIRCLE}M10 9v6M14 9v6`,
  check: 'M5 12.5l4.5 4.5L19 7',
  cross: 'M6 6l12 12M18 6L6 18',
  warning: 'M12 4l9.5 16h-19zM12 10v4M12 17v.01',
  shield: 'M12 3l8 3v6c0 4.5-3.3 7.8-8 9-4.7-1.2-8-4.5-8-9V6zM8.5 12l2.5 2.5 4.5-5',
  bell: 'M6 17v-6a6 6 0 0 1 12 0v6l1.5 1.5h-15zM10.5 21.5h3',
  keyboard: 'M2.5 6h19v12h-19zM7 10v.01M12 10v.01M17 10v.01M8 14h8',
  leave: 'M10 4H5v16h5M10 12h11l-4-4M21 12l-4 4',
  inbox: 'M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5',
  search: 'M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5L20 20',
  people: 'M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20c1-3.3 3.7-5 7.5-5s6.5 1.7 7.5 5',
  chat: 'M4 5h16v11h-9l-5 4v-4H4z',
  download: 'M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  arrow: 'M4 12h16l-5-5M20 12l-5 5',
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 24 24" aria-hidden>
      <path d={PATHS[name]} />
    </svg>
  );
}
