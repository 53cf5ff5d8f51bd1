import { useMeasurements } from '../hooks/useMeasurements.ts';
import { Cost } from './Cost.tsx';

export function ServerSaw({ dataset }: { dataset: string }) {
  const { latest } = useMeasurements().get(dataset) ?? {};
  if (!latest) return null;
  return (
    <aside className="about" aria-label="What the server saw">
      <h2>What the server saw</h2>
      <Cost cost={latest.cost} />
    </aside>
  );
}
