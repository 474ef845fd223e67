import { BAR, type Line, textOf, toolParts, whyOmitted } from '@holdpoint/console';
import type { AskOf, Attachment, Finding } from '@holdpoint/contracts';
import { Fragment, memo, type ReactNode } from 'react';
import { Lines, linesOf, Spans, Text } from '../ui/text';
import { Block, Outline } from './block';
import { piecesOf } from './risky';

interface Props {
  ask: AskOf<'tool'>;
  findings: Finding[];
  controls?: ReactNode;
  /** In place of the arguments. */
  fields?: ReactNode;
}

export const ToolCall = memo(function ToolCall({ ask, findings, controls, fields }: Props) {
  const { command, folder, path, content, edits, otherArgs, otherContext } = toolParts(
    fields ? { ...ask, args: {} } : ask,
  );
  const excerpts = findings.flatMap(({ excerpt }) => excerpt ?? []);
  const rest = Object.entries({ Arguments: otherArgs, Context: otherContext });
  const filled = rest.filter(([, value]) => Object.keys(value).length > 0);
  return (
    <>
      <Block
        title={ask.server ? `${ask.name}, of the MCP server ${ask.server}` : ask.name}
        detail={path}
        controls={controls}
      >
        {fields}
        {command && (
          <pre className="command">
            <Marked text={command} excerpts={excerpts} />
          </pre>
        )}
        {edits.length > 0 && <Diff lines={edits} />}
        {content && (
          <div className="diff mono">
            {linesOf(content).map((row, index) => (
              <DiffRow key={index} sign="+" row={row} />
            ))}
          </div>
        )}
        {filled.map(([name, value]) => (
          <div key={name}>
            <p className="label">{name}</p>
            <Outline of={value} />
          </div>
        ))}
        {folder && (
          <p className="block-foot">
            in <Text as="code" of={folder} />
          </p>
        )}
      </Block>
      {ask.attachments?.map((file, index) => (
        <Attached key={index} file={file} excerpts={excerpts} />
      ))}
    </>
  );
});

function Attached({ file, excerpts }: { file: Attachment; excerpts: string[] }) {
  const why = whyOmitted(file);
  return (
    <Block title="Attached" detail={file.path}>
      {why ? (
        <p className="block-foot">{why}</p>
      ) : (
        <pre>
          <Marked text={file.content!} excerpts={excerpts} />
        </pre>
      )}
    </Block>
  );
}

function Marked({ text: whole, excerpts }: { text: string; excerpts: string[] }) {
  return piecesOf(whole, excerpts).map(({ text, isRisky }, index) => {
    const Piece = isRisky ? 'mark' : Fragment;
    return (
      <Piece key={index}>
        <Lines of={linesOf(text)} />
      </Piece>
    );
  });
}

/** From the console's rows: a name in the margin, a bar, a sign if it is a row of a diff, and the text. */
function Diff({ lines }: { lines: Line[] }) {
  return (
    <div className="diff mono">
      {lines.map((spans, index) => {
        const bar = spans.indexOf(BAR);
        const name = textOf(spans.slice(0, bar)).trim();
        const [first, ...others] = spans.slice(bar + 1);
        const sign = first?.continuation === first?.text ? first?.text.trim() : undefined;
        return (
          <Fragment key={index}>
            {/\d/.test(name) && <p className="label">{name}</p>}
            <DiffRow
              sign={sign ?? ''}
              row={sign ? others : spans.slice(bar + (first?.text === '  ' ? 2 : 1))}
            />
          </Fragment>
        );
      })}
    </div>
  );
}

export function DiffRow({ sign, row }: { sign: string; row: Line }) {
  const Row = sign === '+' ? 'ins' : sign === '-' ? 'del' : 'div';
  return (
    <Row className="diff-row">
      <span className="sign">{sign}</span>
      <span>
        <Spans of={row} />
      </span>
    </Row>
  );
}
