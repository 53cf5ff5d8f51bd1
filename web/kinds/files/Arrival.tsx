import { useCallback } from 'react';
import type { Progress } from '../../../client/browser.ts';
import { formatBytes } from '../../../protocol/bytes.ts';
import { FailureNotice } from '../../components/FailureNotice.tsx';
import { explain } from '../../failures.ts';
import { formatCount } from '../../format.ts';
import type { ArrivingFile } from './arriving-file.ts';
import { Preview } from './Preview.tsx';
import type { Download } from './useDownload.ts';

function SaveLink({ file }: { file: ArrivingFile }) {
  const attach = useCallback(
    (link: HTMLAnchorElement) => {
      const url = (link.href = URL.createObjectURL(file.toBlob()));
      return () => {
        URL.revokeObjectURL(url);
      };
    },
    [file],
  );
  return (
    <a ref={attach} download={file.info.name.split('/').at(-1)}>
      Save the file
    </a>
  );
}

function activityOf(file: ArrivingFile, progress: Progress | undefined): string {
  if (!progress) return 'Waiting for its turn…';
  if (progress.step !== 'querying') return 'Setting up your encryption keys…';
  if (!file.isWhole) return 'Receiving…';
  return 'The file is here, and its padding is on the way. Stay until that ends: leaving early hints at which file it was.';
}

function statusOf(download: Download): string {
  const { length } = download.sizeClass.files;
  switch (download.state) {
    case 'arriving':
      return activityOf(download.file, download.progress);
    case 'arrived':
      return length > 1
        ? `Received. To the server, it could be any of ${formatCount(length, ['file', 'files'])}.`
        : 'Received. It is alone in its size class, so the server knows which file it was.';
    case 'stopped':
      return 'Stopped.';
    case 'failed':
      return '';
  }
}

function Receiving({ download, progress }: { download: Download; progress: Progress | undefined }) {
  const { paddedBytes } = download.sizeClass;
  const fraction = progress?.step === 'querying' ? progress.fraction : undefined;
  return (
    <div className="file-progress">
      <progress aria-label="Received, with padding" value={fraction} />
      <span aria-hidden="true">
        {formatBytes(Math.round((fraction ?? 0) * paddedBytes))} of {formatBytes(paddedBytes)}
      </span>
      <button type="button" onClick={download.stop}>
        Stop
      </button>
    </div>
  );
}

/** The chosen file: its player, and how far its stream has come. */
export function Arrival({ download, onRetry }: { download: Download; onRetry: () => void }) {
  if (download.state === 'failed') {
    return <FailureNotice failure={explain(download.error)} onRetry={onRetry} />;
  }
  const { file } = download;
  return (
    <div className="panel file-arrival">
      <h2 dir="auto">{file.info.name}</h2>
      {download.state !== 'stopped' && <Preview file={file} />}
      {download.state === 'arriving' && (
        <Receiving download={download} progress={download.progress} />
      )}
      <div className="file-status">
        <p role="status" className="muted">
          {statusOf(download)}
        </p>
        {download.state === 'arrived' && <SaveLink file={file} />}
      </div>
    </div>
  );
}
