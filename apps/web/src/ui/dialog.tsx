import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { useChange } from '../api/queries';
import { Commit, enterLeadsTo, onFirstClick } from './commit';
import { Entries, Form } from './form';
import { Icon } from './icon';
import { Failure } from './parts';
import { Text } from './text';

export function Dialog(props: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    dialog.current?.showModal();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={props.onClose}>
      <h2 id={titleId}>
        <Text of={props.title} />
      </h2>
      {props.children}
      <button className="quiet square close" aria-label="Close" onClick={() => dialog.current?.close()}>
        <Icon name="cross" />
      </button>
    </dialog>
  );
}

interface ActionProps<T> {
  /** Of the button that opens the dialog, and of the one that sends it. */
  label: string;
  title: string;
  look?: 'primary' | 'quiet' | 'danger' | 'quiet danger';
  isDisabled?: boolean;
  send: (entries: Entries) => Promise<T>;
  /** Shown in place of the form afterwards. With none, the dialog closes. */
  result?: (output: T) => ReactNode;
  children: ReactNode;
}

/** A button that asks for what a change needs, or only for a confirmation, and then makes it. */
export function Action<T>(props: ActionProps<T>) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" className={props.look} disabled={props.isDisabled} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {isOpen && <ActionDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

export function ActionDialog<T>({ onClose, ...props }: ActionProps<T> & { onClose: () => void }) {
  return (
    <Dialog title={props.title} onClose={onClose}>
      <ActionForm {...props} />
    </Dialog>
  );
}

function ActionForm<T>({ label, look, send, result, children }: ActionProps<T>) {
  const change = useChange(send);
  const form = useRef<HTMLFormElement>(null);
  // Closing it natively gives the focus back to the button that opened it.
  const close = () => form.current?.closest('dialog')?.close();
  const outcome = change.isSuccess && result?.(change.data);
  const button = useRef<HTMLButtonElement>(null);
  // In a long form, a failure would be out of sight.
  useEffect(() => {
    if (change.error) button.current?.scrollIntoView({ block: 'nearest' });
  }, [change.error]);
  const commit = () => {
    if (form.current?.reportValidity())
      change.mutate(new Entries(form.current), { onSuccess: result ? undefined : close });
  };
  return (
    <Form ref={form} className="stack" onKeyDown={(event) => enterLeadsTo(button.current, event)}>
      {outcome || children}
      <Failure error={change.error} />
      <div className="row end">
        <button type="button" onClick={onFirstClick(close)}>
          {outcome ? 'Done' : 'Cancel'}
        </button>
        {!outcome && (
          <Commit
            ref={button}
            onCommit={commit}
            className={look?.includes('danger') ? 'danger solid' : 'primary'}
            disabled={change.isPending}
          >
            {label === 'Edit' ? 'Save' : label}
          </Commit>
        )}
      </div>
    </Form>
  );
}
