import type { LookupCost } from '../../client/browser.ts';
import { LOOKUP_FIGURES, setupFigure } from '../costs.ts';

export function Cost({ cost }: { cost: LookupCost }) {
  const figures = LOOKUP_FIGURES.map(([name, figure]) => [name, figure(cost)]);
  if (cost.keyBytes > 0) figures.push(['Key set-up', setupFigure(cost)]);
  else if (cost.hintBytes > 0) figures.push(['Hint download', setupFigure(cost)]);
  return (
    <dl className="cost">
      {figures.map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
