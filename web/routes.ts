/** Routes and their fragments. A browser never sends the fragment, so it may hold the key. */

export interface DatasetRoute {
  page: 'dataset';
  dataset: string;
  key?: string;
  /** Whatever else a kind's page keeps in the fragment. */
  params?: Record<string, string>;
}

export type Route =
  | { page: 'home' }
  | { page: 'operator' }
  | { page: 'playground'; dataset?: string }
  | { page: 'calls'; query?: string }
  | DatasetRoute;

const PLAYGROUND_FRAGMENT = /^#\/playground(?:\/([^/?]*))?$/;
const DATASET_FRAGMENT = /^#\/d\/([^/?]+)\/?(?:\?(.*))?$/s;

export function fragmentOf(route: Route): string {
  switch (route.page) {
    case 'home':
      return '#/';
    case 'operator':
      return '#/operator';
    case 'calls':
      return `#/calls${route.query ? `?${route.query}` : ''}`;
    case 'playground':
      return `#/playground${route.dataset ? `/${encodeURIComponent(route.dataset)}` : ''}`;
    case 'dataset': {
      const fields = { ...(route.key && { key: route.key }), ...route.params };
      const query = new URLSearchParams(fields).toString();
      return `#/d/${encodeURIComponent(route.dataset)}${query && `?${query}`}`;
    }
  }
}

function unescaped(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** A fragment that names no page leads home. */
export function parseRoute(fragment: string): Route {
  if (/^#\/operator\/?$/.test(fragment)) return { page: 'operator' };
  const [calls, contact] = /^#\/calls\/?(?:\?(.*))?$/s.exec(fragment) ?? [];
  if (calls) return { page: 'calls', query: contact };
  const [playground, data] = PLAYGROUND_FRAGMENT.exec(fragment) ?? [];
  if (playground) return { page: 'playground', ...(data && { dataset: unescaped(data) }) };
  const [, dataset, query] = DATASET_FRAGMENT.exec(fragment) ?? [];
  if (dataset === undefined) return { page: 'home' };
  const { key, ...params } = Object.fromEntries(new URLSearchParams(query));
  return { page: 'dataset', dataset: unescaped(dataset), ...(key && { key }), params };
}
