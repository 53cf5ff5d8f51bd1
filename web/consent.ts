/** Whether the visitor has agreed to keep a dataset's keys. Nothing is stored until they do. */

/** Servers under different paths of one origin share its storage. */
const PREFIX = `blindfetch keep-keys ${new URL('.', location.href).pathname} `;

export function hasAgreed(dataset: string): boolean {
  try {
    return localStorage.getItem(PREFIX + dataset) !== null;
  } catch {
    return false;
  }
}

/** Throws where the browser refuses storage. */
export function recordChoice(dataset: string, agreed: boolean): void {
  if (agreed) localStorage.setItem(PREFIX + dataset, 'yes');
  else localStorage.removeItem(PREFIX + dataset);
}

/** Calls `listener` when another tab may have changed a choice. Returns what stops that. */
export function watchOtherTabs(listener: () => void): () => void {
  const changed = ({ key }: StorageEvent): void => {
    if (key === null || key.startsWith(PREFIX)) listener();
  };
  addEventListener('storage', changed);
  return () => {
    removeEventListener('storage', changed);
  };
}
