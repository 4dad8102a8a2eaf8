// Starts the page, and draws the frame with the tabs around the current view.

import { render } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { type Address, type Change, href, useAddress } from "./address";
import { noteCorpusVersion } from "./answerCache";
import type { CorpusFacts } from "./answers";
import { Explorer } from "./explorer/Explorer";
import { GameView } from "./game/GameView";
import { Empty, Failure } from "./parts/States";
import { ThemeSwitch } from "./parts/ThemeSwitch";
import { Report } from "./report/Report";
import { Search } from "./search/Search";
import { Sql } from "./sql/Sql";
import { usePlace } from "./usePlace";
import { useReply } from "./useReply";
import { counted } from "./words";

const TITLES = new Map([
  ["explorer", "Explorer"],
  ["search", "Search"],
  ["game", "Game"],
  ["report", "Report"],
  ["sql", "SQL"],
]);

function View({ address, change, corpus }: { address: Address; change: Change; corpus?: CorpusFacts }) {
  const [error, reset] = useErrorBoundary();
  const props = { fields: address.fields, change };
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
    case "sql":
      return <Sql {...props} />;
    default:
      return <Empty title="There is no such view.">Choose one above.</Empty>;
  }
}

function Page() {
  const [address, change] = useAddress();
  const corpus = useReply<CorpusFacts>("corpus");
  // A tab leads back to where its view was left.
  const lastOf = useRef(new Map<string, string>());
  lastOf.current.set(address.view, href(address.view, address.fields));

  usePlace(address);

  // The corpus may have changed meanwhile, so each step asks for its version.
  useLayoutEffect(corpus.retry, [address]);
  useLayoutEffect(() => {
    addEventListener("focus", corpus.retry);
    return () => removeEventListener("focus", corpus.retry);
  }, []);
  useLayoutEffect(() => corpus.data && noteCorpusVersion(corpus.data.version), [corpus.data]);
  useLayoutEffect(() => {
    document.title = [TITLES.get(address.view), corpus.data?.name, "plyscan"].filter(Boolean).join(" · ");
  });

  const tabs = [...TITLES].filter(([view]) => view !== "game" || lastOf.current.has(view));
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
