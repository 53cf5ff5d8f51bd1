import { useState } from 'react';
import type { FileInfo, SizeClass } from '../../../client/browser.ts';
import { formatBytes } from '../../../protocol/bytes.ts';
import { NO_TYPING_AIDS } from '../../components/typing-aids.ts';
import { formatCount } from '../../format.ts';
import { mediumOf } from './Preview.tsx';

/** More files than this get a filter, and more than the second are not all drawn. */
const [FEW, MOST_SHOWN] = [12, 200];
const VERBS = { audio: 'Play', video: 'Play', image: 'Show', other: 'Fetch' };

interface Props {
  classes: SizeClass[];
  initialFilter: string;
  chosen: string | undefined;
  onChoose: (file: FileInfo, sizeClass: SizeClass) => void;
}

type ListProps = Pick<Props, 'chosen' | 'onChoose'> & { sizeClass: SizeClass; filter: string };

const folded = (text: string): string => text.normalize('NFC').toLowerCase();

function ClassList({ sizeClass, filter, chosen, onChoose }: ListProps) {
  const { files, paddedBytes } = sizeClass;
  const matches = files.filter(({ name }) => folded(name).includes(filter));
  const title = `Size class: ${formatBytes(paddedBytes)}`;
  return (
    <section className="file-class" aria-label={title}>
      <h2>{title}</h2>
      <p className="muted">
        {files.length > 1
          ? `Each of these ${formatCount(files.length, ['file', 'files'])} is padded to that length. The server sees the class, and not the file.`
          : 'This file is alone in its class, so the server can tell when you fetch it.'}
      </p>
      <ul>
        {matches.slice(0, MOST_SHOWN).map((file) => {
          const verb = VERBS[mediumOf(file) ?? 'other'];
          return (
            <li key={file.name} aria-current={file.name === chosen}>
              <bdi>{file.name}</bdi>
              <span className="muted">{formatBytes(file.size)}</span>
              <button
                type="button"
                aria-label={`${verb} ${file.name}`}
                onClick={() => {
                  onChoose(file, sizeClass);
                }}
              >
                {verb}
              </button>
            </li>
          );
        })}
      </ul>
      {matches.length === 0 && <p className="muted">No name here matches the filter.</p>}
      {matches.length > MOST_SHOWN && (
        <p className="muted">
          And {(matches.length - MOST_SHOWN).toLocaleString('en')} more. Filter to find them.
        </p>
      )}
    </section>
  );
}

export function Catalogue({ classes, initialFilter, ...choice }: Props) {
  const [filter, setFilter] = useState(initialFilter);
  const count = classes.reduce((sum, { files }) => sum + files.length, 0);
  if (count === 0) return <p className="panel notice">There are no files here yet.</p>;
  return (
    <>
      {(count > FEW || initialFilter !== '') && (
        <label className="file-filter">
          Filter by name
          <input
            type="search"
            value={filter}
            onChange={(event) => {
              setFilter(event.target.value);
            }}
            {...NO_TYPING_AIDS}
          />
        </label>
      )}
      {classes.map((sizeClass, i) => (
        <ClassList key={i} sizeClass={sizeClass} filter={folded(filter.trim())} {...choice} />
      ))}
    </>
  );
}
