import type { Setup } from '../../client/browser.ts';
import { formatBytes } from '../../protocol/bytes.ts';
import { KeepKeysChoice } from './KeepKeysChoice.tsx';

interface Props {
  dataset: string;
  setup: Setup;
  onProceed: () => void;
}

/** Comes before a large upload or download. */
export function SetupPrompt({ dataset, setup: { keyBytes, hintBytes }, onProceed }: Props) {
  const hasKeys = keyBytes > 0;
  const size = formatBytes(keyBytes + hintBytes);
  return (
    <div className="panel notice">
      <h2>
        The first lookup {hasKeys ? 'uploads' : 'downloads'} {size}
      </h2>
      <p>
        {hasKeys
          ? 'Your browser makes encryption keys, and sends the public ones to the server once.'
          : 'Your browser needs a hint to read the server’s replies, and keeps it for later visits.'}{' '}
        This says nothing of what you look up.
      </p>
      {hasKeys && <KeepKeysChoice dataset={dataset} />}
      <button type="button" className="primary" onClick={onProceed}>
        {hasKeys ? 'Upload' : 'Download'} and continue
      </button>
    </div>
  );
}
