import { ApiError, type DecisionRequest, type Gate, type Me } from '@holdpoint/client';
import { shortId } from '@holdpoint/console';
import { Link } from 'wouter';
import { client, gatePath } from '../api/client';
import { queries } from '../api/queries';
import { announce, dismiss } from '../ui/notices';
import { MASK, Spans, Text } from '../ui/text';
import { shownHash } from './decider';
import { dropDraft } from './drafts';
import { summaryOf } from './words';

/** Whatever goes wrong is announced with the gate's name, since the person may be at the next gate by then. */
export async function sendDecision(gate: Gate, request: DecisionRequest, me: Me): Promise<Gate> {
  const tell = (words: string) =>
    announce(
      gate.id,
      <>
        <Link href={gatePath(gate)}>
          Gate {shortId(gate.id)}, <Spans of={summaryOf(gate)} />
        </Link>
        <br />
        <Text of={words} />
      </>,
    );
  // Only a read says who is barred.
  const show = (current: Gate) => queries.setQueryData([gate.id, 'gate'], { ...gate, ...current });
  const lostNote = request.note ? ', and your note was not passed on' : '';
  const overtaken = `It was settled before your decision arrived. Yours changed nothing${lostNote}.`;

  dismiss(gate.id);
  try {
    const current = await client.decideGate(gate.id, { ...request, shownHash: await shownHash(gate) });
    // The server answers a repeat of the standing verdict as a success, and keeps the first note.
    const standing = current.decision ?? current.approval.votes.find(({ by }) => by.id === me.id);
    if (standing && standing.by.id !== me.id) tell(overtaken);
    else if (request.note && !isStoredAs(request.note, standing?.note))
      tell(`You had already decided it elsewhere${lostNote}.`);
    else dropDraft(gate.id);
    show(current);
    return current;
  } catch (error) {
    if (error instanceof ApiError && error.gate) {
      tell(overtaken);
      show(error.gate);
    } else if (error instanceof ApiError && error.status < 500) {
      tell(`Your decision was refused. ${error.message}`);
    } else {
      tell('Your decision may not have arrived. If the gate is still pending, send it again.');
    }
    throw error;
  }
}

/** The same text, but for what was masked. */
const isStoredAs = (typed: string, stored: string | null | undefined): boolean =>
  stored === typed ||
  (!!stored &&
    MASK.test(stored) &&
    stored.split(MASK).every((part, at) => at % 2 === 1 || typed.includes(part)));
