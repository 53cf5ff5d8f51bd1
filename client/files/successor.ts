import type { Catalogue, ClassSpec } from '../../protocol/files/catalogue.ts';

/**
 * The class of a new catalogue that takes the place of `old`: the one that holds all of its files
 * that are left. There is none where they have been parted, since asking again would then show
 * which part the file is in. This follows from the class alone, and never from the file.
 */
export function successorOf(old: ClassSpec, { classes }: Catalogue): ClassSpec | undefined {
  const names = new Set(old.files.map(({ name }) => name));
  const heirs = classes.filter(({ files }) => files.some(({ name }) => names.has(name)));
  return heirs.length > 1 ? undefined : (heirs[0] ?? classes[0]);
}
