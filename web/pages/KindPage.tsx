import { useEffect } from 'react';
import { Loaded } from '../components/Loaded.tsx';
import { viewOf } from '../kinds/index.ts';
import type { PageProps } from '../kinds/types.ts';
import { connectionTo } from '../server.ts';
import { DatasetPage } from './DatasetPage.tsx';

export function KindPage(props: PageProps) {
  const { name } = props.dataset;
  const { page } = viewOf(props.dataset);
  // The worker loads beside the page's code. The page reports a failure when it connects in turn.
  useEffect(() => void connectionTo(name), [name]);
  return page ? <Loaded load={page} props={props} /> : <DatasetPage {...props} />;
}
