import { type ComponentType, useEffect, useState } from 'react';
import { BlindfetchError } from '../../protocol/errors.ts';
import { explain } from '../failures.ts';
import { FailureNotice } from './FailureNotice.tsx';
import { Waiting } from './Waiting.tsx';

interface Props<P> {
  load: () => Promise<{ default: ComponentType<P> }>;
  props: P;
}

const UNREACHED = new BlindfetchError('NETWORK', 'This page’s code could not be loaded.');

/** A browser remembers a module that failed to load, so trying again takes a reload. */
function reload(): void {
  location.reload();
}

/** A page whose code is fetched when it opens. */
export function Loaded<P extends object>({ load, props }: Props<P>) {
  const [module, setModule] = useState<{ default: ComponentType<P> } | 'failed'>();
  useEffect(() => {
    load().then(setModule, () => {
      setModule('failed');
    });
  }, [load]);
  if (module === 'failed') return <FailureNotice failure={explain(UNREACHED)} onRetry={reload} />;
  return module ? <module.default {...props} /> : <Waiting />;
}
