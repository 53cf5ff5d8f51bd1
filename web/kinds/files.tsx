import { formatBytes } from '../../protocol/bytes.ts';
import type { KindView } from './types.ts';

export const filesView: KindView = {
  label: 'Files',
  invitation: 'Play or save a file without revealing which.',
  keyLabel: 'File name',
  keyNoun: ['file', 'files'],
  sampleValue: 'Files change only by a new import',
  takesText: false,
  absent: { title: 'No file of this name', meaning: 'Names must match exactly: capitals count.' },
  render(value, key) {
    const { size, type } = Object(value) as Record<string, unknown>;
    if (typeof size !== 'number' || typeof type !== 'string') return undefined;
    return (
      <div className="panel record">
        <h2 dir="auto">{key}</h2>
        <p>
          {formatBytes(size)}, {type}
        </p>
      </div>
    );
  },
  page: () => import('./files/FilesPage.tsx'),
};
