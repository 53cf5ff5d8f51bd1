import { formatCount, type Noun } from '../format.ts';
import type { Write } from '../hooks/useEditor.ts';
import { explainToOperator } from '../write-failures.ts';
import { FailureNotice } from './FailureNotice.tsx';

function summaryOf(write: Write, noun: Noun): string | undefined {
  if (write.state === 'waiting') return 'Writing…';
  if (write.state !== 'done') return undefined;
  const { epoch, records, existed } = write.receipt;
  if (write.deleted && !existed[0]) return 'There was no such record to delete.';
  const verb = write.deleted ? 'Deleted' : existed[0] ? 'Replaced' : 'Added';
  return `${verb} in epoch ${epoch}. The dataset has ${formatCount(records, noun)}.`;
}

export function WriteOutcome({ write, noun }: { write: Write; noun: Noun }) {
  return (
    <>
      <p className="receipt" role="status">
        {summaryOf(write, noun)}
      </p>
      {write.state === 'failed' && <FailureNotice failure={explainToOperator(write.error)} />}
    </>
  );
}
