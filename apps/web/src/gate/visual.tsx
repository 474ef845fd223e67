import type { AskOf } from '@holdpoint/contracts';
import { useQuery } from '@tanstack/react-query';
import { useCallback, useEffect, useRef, useState } from 'react';
import { client } from '../api/client';
import { Callout } from '../ui/parts';
import { Prose } from '../ui/text';
import { Block, Toggle } from './block';

type Ask = AskOf<'visual'>;

interface Props {
  gateId: string;
  ask: Ask;
  isBrief: boolean;
  /** Every screenshot is on show, or is said to be missing. */
  onLoaded: () => void;
}

export function Visual({ gateId, ask, isBrief, onLoaded }: Props) {
  // Not under the gate's key: each read signs the paths anew, and the images would load again at every event.
  const { data, isPending } = useQuery({
    queryKey: ['images', gateId],
    queryFn: () => client.gateImages(gateId),
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const pathOf = (id?: string) => data?.items.find((image) => image.id === id)?.path;
  const box = useRef<HTMLDivElement>(null);
  const check = useCallback(() => {
    const images = [...(box.current?.querySelectorAll('img') ?? [])];
    if (!isPending && images.every(({ complete }) => complete)) onLoaded();
  }, [isPending, onLoaded]);
  useEffect(check, [check]);
  const { judge } = ask;
  return (
    <div className="stack" ref={box} onLoadCapture={check} onErrorCapture={check}>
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
        <Capture key={index} {...{ capture, pathOf, isPending }} />
      ))}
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
  const [brokenPath, setBrokenPath] = useState<string>();
  return (
    <figure>
      <figcaption className="label">{name}</figcaption>
      {path && path !== brokenPath ? (
        <a href={path} target="_blank" rel="noreferrer" title="Open at full size">
          <img src={path} alt={`${name} the change`} onError={() => setBrokenPath(path)} />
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
