import type { Progress } from '../../client/browser.ts';

const STEPS: Record<Progress['step'], string> = {
  'generating-keys': 'Setting up: making your encryption keys…',
  'uploading-keys': 'Setting up: uploading your public keys…',
  querying: 'Looking it up privately…',
};

/** Only an upload can tell how far it has come. */
export function Waiting({ progress }: { progress?: Progress }) {
  const step = progress ? STEPS[progress.step] : 'Connecting…';
  const fraction = progress?.step === 'uploading-keys' ? progress.fraction : undefined;
  return (
    <div className="waiting">
      <p>{step}</p>
      <progress key={step} aria-label={step} value={fraction} />
    </div>
  );
}
