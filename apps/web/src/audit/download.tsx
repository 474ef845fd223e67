import { shortId } from '@holdpoint/console';
import { useMutation } from '@tanstack/react-query';
import { client } from '../api/client';
import { Icon } from '../ui/icon';
import { Failure } from '../ui/parts';

/** Long enough for the browser to have begun saving. */
const REVOKE_AFTER_MS = 60_000;

interface Props {
  name: string;
  read: () => Promise<string | string[]>;
  children: string;
}

/** A link cannot do this, because the session counts only with a header. */
export function Download({ name, read, children }: Props) {
  const save = useMutation({
    async mutationFn() {
      const href = URL.createObjectURL(new Blob([await read()].flat(), { type: 'application/octet-stream' }));
      Object.assign(document.createElement('a'), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
    },
  });
  return (
    <>
      <button className="small" disabled={save.isPending} onClick={() => save.mutate()}>
        <Icon name="download" /> {children}
      </button>
      <Failure error={save.error} />
    </>
  );
}

export function ReceiptButton({ gateId }: { gateId: string }) {
  const read = async () => `${JSON.stringify(await client.getReceipt(gateId), null, 2)}\n`;
  return (
    <Download name={`receipt-${shortId(gateId)}.json`} read={read}>
      Download proof
    </Download>
  );
}
