import type { Lookup } from '../hooks/useLookup.ts';
import type { KindView } from '../kinds/types.ts';
import { Cost } from './Cost.tsx';
import { FailureNotice } from './FailureNotice.tsx';
import { Result } from './Result.tsx';
import { Waiting } from './Waiting.tsx';

interface Props {
  lookup: Lookup;
  view: KindView;
  onRetry: () => void;
}

/** The status region is always there, since screen readers announce only changes within one. */
export function Outcome({ lookup, view, onRetry }: Props) {
  return (
    <section className="outcome" aria-label="Result">
      <div role="status">
        {lookup.state === 'waiting' && <Waiting progress={lookup.progress} />}
        {lookup.state === 'answered' && (
          <>
            <p className="unseen">{lookup.result.found ? 'Found.' : 'Not found.'}</p>
            {lookup.cost && <Cost cost={lookup.cost} />}
          </>
        )}
      </div>
      {lookup.state === 'answered' && (
        <Result view={view} asked={lookup.key} result={lookup.result} />
      )}
      {lookup.state === 'failed' && <FailureNotice error={lookup.error} onRetry={onRetry} />}
    </section>
  );
}
