import { useState } from 'react';
import { keyRulesFor } from '../../protocol/kinds/index.ts';
import type { DatasetRoute } from '../routes.ts';
import { type Lookup, useLookup } from './useLookup.ts';
import { navigate } from './useRoute.ts';

export interface Search {
  /** The text in the search box. It follows the route until the visitor types. */
  draft: string;
  setDraft: (text: string) => void;
  /** The route keeps its other fields, unless `params` replaces them. */
  submit: (key: string, params?: DatasetRoute['params']) => void;
  lookup: Lookup;
}

/** A search box and its lookup. */
export function useSearch(route: DatasetRoute, kind: string): Search {
  const lookup = useLookup(route);
  const [typed, setTyped] = useState<{ route: DatasetRoute; text: string }>();
  const [refused, setRefused] = useState<{ route: DatasetRoute; error: unknown }>();

  // Choosing another scheme keeps what has been typed and not yet looked up.
  const onlySchemeChanged =
    typed?.route.dataset !== route.dataset && typed?.route.key === route.key;

  return {
    draft:
      typed && (typed.route === route || onlySchemeChanged)
        ? typed.text
        : (route.key ?? route.params?.words ?? ''),
    setDraft(text) {
      setTyped({ route, text });
    },
    submit(key, params = route.params) {
      try {
        // Spelling is checked first, so that a pasted private key never enters the history.
        keyRulesFor(kind).normalise(key, {});
      } catch (error) {
        setRefused({ route, error });
        return;
      }
      setTyped(undefined);
      navigate({ ...route, key, params });
    },
    lookup: refused?.route === route ? { state: 'failed', error: refused.error } : lookup,
  };
}
