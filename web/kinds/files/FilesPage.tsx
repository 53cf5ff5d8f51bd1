import { useEffect, useRef, useState } from 'react';
import type { FileInfo, SizeClass } from '../../../client/browser.ts';
import { hasCode } from '../../../protocol/errors.ts';
import { DatasetFrame } from '../../components/DatasetFrame.tsx';
import { FailureNotice } from '../../components/FailureNotice.tsx';
import { Waiting } from '../../components/Waiting.tsx';
import { explain } from '../../failures.ts';
import { connectionTo } from '../../server.ts';
import type { PageProps } from '../types.ts';
import { Arrival } from './Arrival.tsx';
import { Catalogue } from './Catalogue.tsx';
import './files.css';
import { useDownload } from './useDownload.ts';

type Listing = { classes: SizeClass[] } | { error: unknown } | undefined;

function useListing(dataset: string): [Listing, reload: () => void] {
  const [listing, setListing] = useState<Listing>();
  const loading = listing === undefined;
  useEffect(() => {
    if (!loading) return;
    const controller = new AbortController();
    const { signal } = controller;
    connectionTo(dataset)
      .then(async (connection) => {
        setListing({ classes: await connection.files({ signal }) });
      })
      .catch((error: unknown) => {
        if (!signal.aborted) setListing({ error });
      });
    return () => {
      controller.abort();
    };
  }, [dataset, loading]);
  return [listing, setListing.bind(null, undefined)];
}

function Files({ dataset, filter }: { dataset: string; filter: string }) {
  const [listing, reload] = useListing(dataset);
  const [download, start] = useDownload(dataset, (error) => {
    if (hasCode(error, 'LAYOUT_STALE')) reload();
  });
  const result = useRef<HTMLElement>(null);
  const choose = (file: FileInfo, sizeClass: SizeClass): void => {
    start(file, sizeClass);
    result.current?.focus({ preventScroll: true });
    result.current?.scrollIntoView({ block: 'nearest' });
  };
  return (
    <>
      <section ref={result} className="file-result" aria-label="Result" tabIndex={-1}>
        {download && (
          <Arrival
            key={download.id}
            download={download}
            onRetry={() => {
              choose(download.file.info, download.sizeClass);
            }}
          />
        )}
      </section>
      {!listing && <Waiting />}
      {listing && 'error' in listing && (
        <FailureNotice failure={explain(listing.error)} onRetry={reload} />
      )}
      {listing && 'classes' in listing && (
        <Catalogue
          classes={listing.classes}
          initialFilter={filter}
          chosen={download?.file.info.name}
          onChoose={choose}
        />
      )}
    </>
  );
}

/** A name in the address fills the filter. No link starts a download, which may be large. */
export default function FilesPage(props: PageProps) {
  const { dataset, route } = props;
  return (
    <DatasetFrame {...props}>
      <Files key={dataset.name} dataset={dataset.name} filter={route.key ?? ''} />
    </DatasetFrame>
  );
}
