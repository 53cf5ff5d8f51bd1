/** The forms of a URL that a list may hold: Safe Browsing's suffix and prefix expressions. */
import type { CanonicalUrl } from './canonical.ts';

/** A listed host covers the hosts below it, if it has no more labels than this. */
export const SUFFIX_LABELS = 5;
const FOLDERS = 4;

/** The host itself, and its suffixes down to two labels. */
export const HOST_FORMS = SUFFIX_LABELS;
/** The path with and without its query, and its first folders, of which the root is one. */
export const PATH_FORMS = 2 + FOLDERS;

export function isAddress(host: string): boolean {
  return /^(?:\d+\.){3}\d+$|^\[/.test(host);
}

export function spell({ host, path, query }: CanonicalUrl): string {
  return host + path + query;
}

export function isWholeHost({ path, query }: CanonicalUrl): boolean {
  return path === '/' && query === '';
}

function hostForms(host: string): string[] {
  const labels = isAddress(host) ? [] : host.split('.').slice(-SUFFIX_LABELS);
  const suffixes = labels.slice(0, -1).map((_, i) => labels.slice(i).join('.'));
  return [...new Set([host, ...suffixes])];
}

function pathForms({ path, query }: CanonicalUrl): string[] {
  const names = path.split('/', FOLDERS + 1).slice(0, -1);
  const folders = names.map((_, i) => `${names.slice(0, i + 1).join('/')}/`);
  return [...new Set([path + query, path, ...folders.reverse()])];
}

/** From the narrowest to the widest. A list of hosts alone needs no paths. */
export function formsOf(url: CanonicalUrl, withPaths: boolean): string[] {
  const paths = withPaths ? pathForms(url) : ['/'];
  return hostForms(url.host).flatMap((host) => paths.map((path) => host + path));
}
