// This module starts the page, and draws the frame with the tabs around the current view.

import { render } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { type Address, type Change, href, useAddress } from "./address";
import { noteCorpusVersion } from "./answerCache";
import type { CorpusInfo } from "./answers";
import { Explorer } from "./explorer/Explorer";
import { counted } from "./format";
import { GameView } from "./game/GameView";
import { Empty, Failure } from "./parts/States";
import { Novelties } from "./preparation/Novelties";
import { Plans } from "./preparation/Plans";
import { Prepare } from "./preparation/Prepare";
import { Similar } from "./preparation/Similar";
import { Puzzles } from "./puzzles/Puzzles";
import { Repertoire } from "./repertoire/Repertoire";
import { Report } from "./report/Report";
import { Search } from "./search/Search";
import { Sql } from "./sql/Sql";
import { useRequest } from "./useRequest";
import { useScrollRestoration } from "./useScrollRestoration";

const TITLES = new Map([
  ["explorer", "Explorer"],
  ["search", "Search"],
  ["game", "Game"],
  ["similar", "Similar"],
  ["plans", "Plans"],
  ["novelties", "Novelties"],
  ["report", "Report"],
  ["prepare", "Prepare"],
  ["repertoire", "Repertoire"],
  ["puzzles", "Puzzles"],
  ["sql", "SQL"],
]);

/** Links lead to these views, which have a tab only once they have been visited. */
const LINKED_VIEWS = ["game", "similar", "plans", "novelties"];

const THEME_KEY = "plyscan-theme";
const root = document.documentElement;

// Some browsers refuse all storage. The choice then lasts until the page is closed.
try {
  root.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
} catch {}

function toggleTheme(): void {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(THEME_KEY, root.dataset.theme);
  } catch {}
}

/** Switches between the light and the dark theme. Until the switch is used, the page follows the system. */
function ThemeSwitch() {
  return (
    <button
      type="button"
      class="theme"
      onClick={toggleTheme}
      aria-label="Light or dark"
      title="Light or dark"
    >
      ◐
    </button>
  );
}

function View({ address, change, corpus }: { address: Address; change: Change; corpus?: CorpusInfo }) {
  const [error, reset] = useErrorBoundary();
  const props = { fields: address.fields, change, engine: corpus?.engine };
  if (error) return <Failure error={`This view could not be drawn: ${error}`} retry={reset} />;
  switch (address.view) {
    case "explorer":
      return <Explorer {...props} />;
    case "search":
      return <Search {...props} limits={corpus?.limits} />;
    case "game":
      return <GameView {...props} />;
    case "report":
      return <Report {...props} />;
    case "similar":
      return <Similar {...props} />;
    case "plans":
      return <Plans {...props} />;
    case "novelties":
      return <Novelties {...props} />;
    case "prepare":
      return <Prepare {...props} />;
    case "repertoire":
      return <Repertoire {...props} />;
    case "puzzles":
      return <Puzzles {...props} />;
    case "sql":
      return <Sql {...props} />;
    default:
      return <Empty title="There is no such view.">Choose one above.</Empty>;
  }
}

function Page() {
  const [address, change] = useAddress();
  const corpus = useRequest<CorpusInfo>("corpus");
  // A tab leads back to the address that its view last had.
  const lastOf = useRef(new Map<string, string>());
  lastOf.current.set(address.view, href(address.view, address.fields));

  useScrollRestoration(address);

  // The corpus may have changed meanwhile, so its version is requested after each change of the address.
  useLayoutEffect(corpus.retry, [address]);
  useLayoutEffect(() => {
    addEventListener("focus", corpus.retry);
    return () => removeEventListener("focus", corpus.retry);
  }, []);
  useLayoutEffect(() => corpus.data && noteCorpusVersion(corpus.data.version), [corpus.data]);
  useLayoutEffect(() => {
    document.title = [TITLES.get(address.view), corpus.data?.name, "plyscan"].filter(Boolean).join(" · ");
  });
  // On a phone, the tabs scroll sideways.
  useLayoutEffect(() => {
    const tab = document.querySelector<HTMLElement>(".top [aria-current]");
    tab?.parentElement?.scrollTo({ left: tab.offsetLeft - tab.offsetWidth });
  }, [address.view]);

  const tabs = [...TITLES].filter(([view]) => !LINKED_VIEWS.includes(view) || lastOf.current.has(view));
  return (
    <>
      <header class="top">
        <h1>plyscan</h1>
        <nav aria-label="Views">
          {tabs.map(([view, title]) => (
            <a
              key={view}
              href={lastOf.current.get(view) ?? href(view)}
              aria-current={view === address.view ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        {corpus.data && (
          <span class="corpus">
            {corpus.data.name} · {counted(corpus.data.games, "game")}
          </span>
        )}
        <ThemeSwitch />
      </header>
      <main>
        <View key={address.view} address={address} change={change} corpus={corpus.data} />
      </main>
      <footer>
        <a href="licences.txt">Licences</a>
      </footer>
    </>
  );
}

render(<Page />, document.body);
