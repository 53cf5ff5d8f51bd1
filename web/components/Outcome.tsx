import { explain } from '../failures.ts';
import type { Lookup } from '../hooks/useLookup.ts';
import type { KindView } from '../kinds/types.ts';
import { Cost } from './Cost.tsx';
import { FailureNotice } from './FailureNotice.tsx';
import { Result } from './Result.tsx';
import { SetupPrompt } from './SetupPrompt.tsx';
import { Waiting } from './Waiting.tsx';

interface Props {
  lookup: Lookup;
  view: KindView;
  /** Leaves the cost out, where a comparison shows it. */
  compared?: boolean;
  onRetry: () => void;
}

/** The status region is always there, since screen readers announce only changes within one. */
export function Outcome({ lookup, view, compared = false, onRetry }: Props) {
  return (
    <section className="outcome" aria-label="Result">
      <div role="status">
        {lookup.state === 'asking' && (
          <SetupPrompt dataset={lookup.dataset} setup={lookup.setup} onProceed={lookup.proceed} />
        )}
        {lookup.state === 'waiting' && <Waiting progress={lookup.progress} setup={lookup.setup} />}
        {lookup.state === 'answered' && (
          <>
            <p className="unseen">{lookup.result.found ? 'Found.' : 'Not found.'}</p>
            {lookup.cost && !compared && <Cost cost={lookup.cost} />}
          </>
        )}
      </div>
      {lookup.state === 'answered' && (
        <Result view={view} asked={lookup.key} result={lookup.result} />
      )}
      {lookup.state === 'failed' && (
        <FailureNotice failure={explain(lookup.error)} onRetry={onRetry} />
      )}
    </section>
  );
}
