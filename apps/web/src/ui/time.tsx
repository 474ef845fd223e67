import { moment, since, until } from '@holdpoint/console';
import { useSyncExternalStore } from 'react';
import { clock } from '../api/clock';
import { useStore } from '../api/store';
import { Icon } from './icon';

const URGENT_SECONDS = 60;

export const useNow = (): Date => new Date(useStore(clock));

export const useIsPast = (time: string | null): boolean =>
  useSyncExternalStore(clock.subscribe, () => time !== null && Date.parse(time) <= clock.get());

export function Ago({ time }: { time: string }) {
  const now = useNow();
  return (
    <time dateTime={time} title={moment(time)}>
      {now.getTime() - Date.parse(time) < 5000 ? 'just now' : `${since(time, now)} ago`}
    </time>
  );
}

const LOCAL = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function Moment({ time }: { time: string }) {
  return (
    <time dateTime={time} title={moment(time)}>
      {LOCAL.format(new Date(time))}
    </time>
  );
}

export function Countdown({ deadline }: { deadline: string | null }) {
  const now = useNow();
  if (!deadline) {
    return (
      <span className="countdown" title="It waits until it is decided">
        <Icon name="pause" /> holds
      </span>
    );
  }
  const seconds = Math.max(0, Math.ceil((Date.parse(deadline) - now.getTime()) / 1000));
  const left =
    seconds < 600
      ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`
      : until(deadline, now);
  return (
    <span
      className={`countdown ${seconds < URGENT_SECONDS ? 'bad' : ''}`}
      title={`Expires at ${moment(deadline)}`}
    >
      <Icon name="clock" /> {seconds > 0 ? `${left} left` : 'time is up'}
    </span>
  );
}
