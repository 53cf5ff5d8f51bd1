/** Moving within an article. None of it changes the route, so none of it is a lookup. */
import type { MouseEvent } from 'react';

function show(element: HTMLElement, block: ScrollLogicalPosition): void {
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
}

function headingIn(article: HTMLElement, anchor: string | undefined): HTMLElement | undefined {
  const headings = article.querySelectorAll<HTMLElement>('[data-anchor]');
  return [...headings].find(({ dataset }) => dataset.anchor === anchor);
}

/** Goes to the link that the visitor left by, or else to `section`, or else to the title. */
export function arrive(article: HTMLElement, section: string | undefined): void {
  const { link } = Object(history.state) as { link?: unknown };
  const left = article.querySelector<HTMLElement>(`[data-link="${Number(link)}"]`);
  const heading = headingIn(article, section);
  if (left) show(left, 'center');
  else if (heading) show(heading, 'start');
  // After a link, the keyboard has lost its place. After typing, it stays in the box.
  else if (document.activeElement === document.body) {
    article.querySelector('h2')?.focus({ preventScroll: true });
  }
}

/** Scrolls for a link within the article, and notes any other for the way back. */
export function follow(event: MouseEvent<HTMLElement>): void {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const { section, link: number } = link.dataset;
  if (section === undefined) {
    history.replaceState({ link: number }, '');
    return;
  }
  event.preventDefault();
  const heading = headingIn(event.currentTarget, section);
  if (!heading) return;
  history.replaceState(null, '', link.hash);
  show(heading, 'start');
}
