// This module remembers how far the user had scrolled on each address, and which link they followed, so that Back leads
// to that link.

import { useLayoutEffect, useRef } from "preact/hooks";
import { type Address, href, parsed } from "./address";
import { sessionValue, setSessionValue } from "./useSessionState";

interface ScrollPosition {
  scrollY: number;
  /** The link that was followed is known by its target, its index among such links, and its height on the screen. */
  link?: { target: string; index: number; top: number };
}

/** After one of these events, the page no longer scrolls by itself. */
const USER_EVENTS = ["wheel", "pointerdown", "keydown"];

history.scrollRestoration = "manual";

function keyOf({ view, fields }: Address): string {
  return `scroll ${href(view, fields)}`;
}

function linksTo(target: string): HTMLAnchorElement[] {
  const links = document.querySelectorAll<HTMLAnchorElement>("main a");
  return [...links].filter((link) => link.getAttribute("href") === target);
}

function rememberLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest<HTMLAnchorElement>("main a") : null;
  const target = link?.getAttribute("href");
  if (!link || !target?.startsWith("#")) return;
  // A link opens its target at the top, even if the user had scrolled down there before.
  setSessionValue(keyOf(parsed(target)), undefined);
  const followed = { target, index: linksTo(target).indexOf(link), top: link.getBoundingClientRect().top };
  setSessionValue(keyOf(parsed(location.hash)), { scrollY, link: followed } satisfies ScrollPosition);
}

/** Stores the scroll position. A link that was followed earlier stays marked, but Back returns to this position. */
function rememberScroll(address: Address): void {
  const earlier = sessionValue<ScrollPosition>(keyOf(address))?.link;
  const element = earlier && linksTo(earlier.target)[earlier.index];
  const link = earlier && element && { ...earlier, top: element.getBoundingClientRect().top };
  setSessionValue(keyOf(address), { scrollY, link } satisfies ScrollPosition);
}

function restore({ scrollY, link }: ScrollPosition): void {
  const element = link && linksTo(link.target)[link.index];
  if (link && element) {
    element.dataset.opened = "";
    element.focus({ preventScroll: true });
    scrollBy(0, element.getBoundingClientRect().top - link.top);
  } else {
    scrollTo(0, scrollY);
  }
}

/** Scrolls to `position`, and again whenever late answers change the page. It returns a function that stops this. */
function holdScrollPosition(position: ScrollPosition): () => void {
  const observer = new ResizeObserver(() => restore(position));
  const release = () => {
    observer.disconnect();
    for (const name of USER_EVENTS) removeEventListener(name, release, true);
  };
  restore(position);
  observer.observe(document.body);
  for (const name of USER_EVENTS) addEventListener(name, release, true);
  return release;
}

export function useScrollRestoration(address: Address): void {
  const shown = useRef(address);
  shown.current = address;
  useLayoutEffect(() => {
    // These listeners run before the previous view has been removed from the page.
    const leave = () => rememberScroll(shown.current);
    addEventListener("click", rememberLink);
    addEventListener("popstate", leave);
    addEventListener("beforeunload", leave);
    return () => {
      removeEventListener("click", rememberLink);
      removeEventListener("popstate", leave);
      removeEventListener("beforeunload", leave);
    };
  }, []);

  useLayoutEffect(() => {
    for (const marked of document.querySelectorAll<HTMLElement>("[data-opened]"))
      delete marked.dataset.opened;
    if (!address.isNavigation) return;
    const position = sessionValue<ScrollPosition>(keyOf(address));
    if (position) return holdScrollPosition(position);
    scrollTo(0, 0);
  }, [address]);
}
