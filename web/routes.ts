/** Routes and their fragments. A browser never sends the fragment, so it may hold the key. */

export interface DatasetRoute {
  page: 'dataset';
  dataset: string;
  key?: string;
}

export type Route = { page: 'home' } | { page: 'operator' } | DatasetRoute;

const DATASET_FRAGMENT = /^#\/d\/([^/?]+)\/?(?:\?(.*))?$/s;

export function fragmentOf(route: Route): string {
  switch (route.page) {
    case 'home':
      return '#/';
    case 'operator':
      return '#/operator';
    case 'dataset': {
      const query = route.key ? `?${new URLSearchParams({ key: route.key }).toString()}` : '';
      return `#/d/${encodeURIComponent(route.dataset)}${query}`;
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
  const [, dataset, query] = DATASET_FRAGMENT.exec(fragment) ?? [];
  if (dataset === undefined) return { page: 'home' };
  const key = new URLSearchParams(query).get('key');
  return { page: 'dataset', dataset: unescaped(dataset), ...(key && { key }) };
}
