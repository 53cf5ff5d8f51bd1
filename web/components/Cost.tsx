import type { LookupCost } from '../../client/browser.ts';
import { formatBytes } from '../../protocol/bytes.ts';
import { formatDuration } from '../format.ts';

export function Cost({ cost }: { cost: LookupCost }) {
  const figures = [
    ['Lookup', formatDuration(cost.totalMs)],
    ['On the server', formatDuration(cost.serverMs)],
    ['Sent', formatBytes(cost.sentBytes)],
    ['Received', formatBytes(cost.receivedBytes)],
  ];
  if (cost.keyBytes > 0) {
    figures.push([
      'Key set-up',
      `${formatBytes(cost.keyBytes)} in ${formatDuration(cost.setupMs)}`,
    ]);
  }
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
