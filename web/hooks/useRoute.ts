import { useSyncExternalStore } from 'react';
import { fragmentOf, parseRoute, type Route } from '../routes.ts';

const listeners = new Set<() => void>();
let current = parseRoute(location.hash);

function arrive(): void {
  current = parseRoute(location.hash);
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

addEventListener('hashchange', arrive);

/** Going to the current route adds no history entry, but still counts as a visit. */
export function navigate(route: Route): void {
  const fragment = fragmentOf(route);
  if (fragment !== fragmentOf(current)) history.pushState(null, '', fragment);
  arrive();
}

/** The route in the fragment. Each visit yields a new object, even where the route is the same. */
export function useRoute(): Route {
  return useSyncExternalStore(subscribe, () => current);
}
