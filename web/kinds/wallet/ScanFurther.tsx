import { FailureNotice } from '../../components/FailureNotice.tsx';
import { Waiting } from '../../components/Waiting.tsx';
import { explain } from '../../failures.ts';
import { formatCount } from '../../format.ts';
import type { Run } from '../../hooks/useAction.ts';
import { GAP_LIMIT, type Scan, unscannedOf, withinGap } from './scan.ts';
import { WINDOW } from './sources.ts';

function adviceOn(scan: Scan): { more: boolean; text: string } {
  const left = unscannedOf(scan);
  if (left > 0) {
    const entries = formatCount(left, ['entry of your list is', 'entries of your list are']);
    return { more: true, text: `${entries} not in the total yet.` };
  }
  if (withinGap(scan)) {
    const text = `The scan stopped short of ${GAP_LIMIT} addresses in a row with no entry, which is the gap limit of most wallets.`;
    return { more: true, text };
  }
  if (scan.wallet.ranges.length === 0) {
    return { more: false, text: 'Nothing is left to check. A further scan sends only padding.' };
  }
  const text = `The last ${GAP_LIMIT} addresses of each chain have no entry. Spent ones look the same, so a busy wallet may still have coins further on.`;
  return { more: false, text };
}

interface Props {
  scan: Scan;
  run: Run<Scan>;
  onScan: () => void;
}

/** The button is there whatever was found, and only the visitor presses it. */
export function ScanFurther({ scan, run, onScan }: Props) {
  const { more, text } = adviceOn(scan);
  const waiting = run.state === 'waiting';
  return (
    <div className="wallet-further">
      <p>
        {more && <span className="badge warn">Worth scanning further</span>} {text}
      </p>
      <button type="button" aria-disabled={waiting} onClick={waiting ? undefined : onScan}>
        Scan further
      </button>
      <p className="field-note">
        Every scan is padded to {WINDOW} lookups. The server sees how many scans you make, which can
        hint at a wallet’s size.
      </p>
      <div role="status">
        {waiting && (
          <Waiting
            progress={run.progress}
            setup={run.setup}
            stage={run.stage}
            onCancel={run.cancel}
          />
        )}
      </div>
      {run.state === 'failed' && <FailureNotice failure={explain(run.error)} onRetry={run.retry} />}
    </div>
  );
}
