import type { Lookup } from '../hooks/useLookup.ts';
import type { KindView } from '../kinds/types.ts';
import { ActionOutcome } from './ActionOutcome.tsx';
import { Result } from './Result.tsx';

/** The outcome of one key's lookup. */
export function Outcome({ lookup, view }: { lookup: Lookup; view: KindView }) {
  return (
    <ActionOutcome run={lookup} announce={({ result }) => (result.found ? 'Found.' : 'Not found.')}>
      {({ key, result }) => <Result view={view} asked={key} result={result} />}
    </ActionOutcome>
  );
}
