import { useSyncExternalStore } from 'react';
import { fragmentOf, parseRoute, type Route } from '../routes.ts';
import { createStore } from '../store.ts';

const current = createStore(parseRoute(location.hash));

function arrive(): void {
  current.set(parseRoute(location.hash));
}

addEventListener('hashchange', arrive);

/** Going to the current route adds no history entry, but still counts as a visit. */
export function navigate(route: Route): void {
  const fragment = fragmentOf(route);
  if (fragment !== fragmentOf(parseRoute(location.hash))) history.pushState(null, '', fragment);
  arrive();
}

/** The route in the fragment. Each visit yields a new object, even where the route is the same. */
export function useRoute(): Route {
  return useSyncExternalStore(current.subscribe, current.get);
}
