import type { AskOf } from '@holdpoint/contracts';
import { useQuery } from '@tanstack/react-query';
import { useCallback, useEffect, useRef, useState } from 'react';
import { client } from '../api/client';
import { Callout } from '../ui/parts';
import { Prose } from '../ui/text';
import { Block, Toggle } from './block';

type Ask = AskOf<'visual'>;

const RETRY_MS = 2000;

interface Props {
  gateId: string;
  ask: Ask;
  isBrief: boolean;
  /** Every screenshot is on show, but for any that the server says it does not have. */
  onLoaded: () => void;
}

export function Visual({ gateId, ask, isBrief, onLoaded }: Props) {
  // Not under the gate's key: each read signs the paths anew, and the images would load again at every event.
  const { data, isError, errorUpdateCount, refetch } = useQuery({
    queryKey: ['images', gateId],
    queryFn: () => client.gateImages(gateId),
    refetchOnWindowFocus: false,
    gcTime: 0,
    retry: false,
  });
  const isPending = !data;
  const pathOf = (id?: string) => data?.items.find((image) => image.id === id)?.path;
  const box = useRef<HTMLDivElement>(null);
  const [attempt, setAttempt] = useState(0);
  const [isBroken, setBroken] = useState(false);
  const check = useCallback(() => {
    const images = [...(box.current?.querySelectorAll('img') ?? [])];
    if (isPending || !images.every(({ complete, naturalWidth }) => complete && naturalWidth > 0)) return;
    setBroken(false);
    onLoaded();
  }, [isPending, onLoaded]);
  useEffect(check, [check]);

  // With new paths, since the old ones may have run out.
  const [failedAttempt, setFailedAttempt] = useState<number>();
  const hasFailed = failedAttempt === attempt || (isPending && isError);
  useEffect(() => {
    if (!hasFailed) return;
    const again = () => void refetch().then(() => setAttempt(attempt + 1));
    const timer = setTimeout(again, RETRY_MS);
    return () => clearTimeout(timer);
  }, [hasFailed, attempt, refetch]);
  const onError = () => {
    setBroken(true);
    setFailedAttempt(attempt);
  };

  const { judge } = ask;
  return (
    <div className="stack" ref={box} onLoadCapture={check} onErrorCapture={onError}>
      <Callout
        tone={judge ? (judge.verdict === 'pass' ? 'good' : 'bad') : 'plain'}
        icon={judge && (judge.verdict === 'pass' ? 'check' : 'cross')}
      >
        <strong>Machine judge: {judge?.verdict.toUpperCase() ?? 'not run'}</strong>
        {!isBrief &&
          judge?.reasons.map((reason, index) => (
            <p key={index}>
              <Prose of={reason} />
            </p>
          ))}
      </Callout>
      {ask.captures.map((capture, index) => (
        <Capture key={`${index} ${attempt}`} {...{ capture, pathOf, isPending }} />
      ))}
      {(isBroken || (isPending && errorUpdateCount > 0)) && (
        <Callout tone="warning" icon="warning">
          A screenshot did not load. Trying again…
        </Callout>
      )}
    </div>
  );
}

interface CaptureProps {
  capture: Ask['captures'][number];
  pathOf: (id?: string) => string | undefined;
  isPending: boolean;
}

function Capture({ capture, pathOf, isPending }: CaptureProps) {
  const [view, setView] = useState<'Side by side' | 'Slider'>('Side by side');
  const [before, after] = [pathOf(capture.before), pathOf(capture.after)];
  const absence = (id?: string) =>
    !id ? 'Not captured' : isPending ? 'Loading…' : 'This image cannot be had';
  const toggle = <Toggle label="Compare" of={['Side by side', 'Slider']} value={view} set={setView} />;
  return (
    <Block title={capture.label} controls={before && after && toggle}>
      {before && after && view === 'Slider' ? (
        <Slider before={before} after={after} />
      ) : (
        <div className="pair padded">
          <Shot name="Before" path={before} absence={absence(capture.before)} />
          <Shot name="After" path={after} absence={absence(capture.after)} />
        </div>
      )}
    </Block>
  );
}

function Shot({ name, path, absence }: { name: string; path: string | undefined; absence: string }) {
  return (
    <figure>
      <figcaption className="label">{name}</figcaption>
      {path ? (
        <a href={path} target="_blank" rel="noreferrer" title="Open at full size">
          <img src={path} alt={`${name} the change`} />
        </a>
      ) : (
        <p className="absent">{absence}</p>
      )}
    </figure>
  );
}

function Slider({ before, after }: { before: string; after: string }) {
  const [percent, setPercent] = useState(50);
  return (
    <div className="stack tight padded">
      <p className="row apart label">
        <span>Before</span>
        <span>After</span>
      </p>
      <div className="slider">
        <img src={before} alt="Before the change" style={{ clipPath: `inset(0 ${100 - percent}% 0 0)` }} />
        <img src={after} alt="After the change" style={{ clipPath: `inset(0 0 0 ${percent}%)` }} />
        <span className="handle" style={{ left: `${percent}%` }} />
        <input
          type="range"
          aria-label="How much of the image before is shown"
          value={percent}
          onChange={({ target }) => setPercent(target.valueAsNumber)}
        />
      </div>
    </div>
  );
}
