// Shows a field for a player's name, which suggests similar names from the corpus.

import { useId } from "preact/hooks";
import type { Table } from "../answers";
import { TYPING_PAUSE_MS } from "../server";
import { useReply } from "../useReply";
import { counted } from "../words";

export interface Career {
  name: string;
  games: number;
}

export function PlayerField({ name, onInput }: { name: string; onInput: (name: string) => void }) {
  const list = useId();
  const path = name.trim().length < 2 ? undefined : "players";
  const similar = useReply<Table<Career>>(path, { name, limit: 12 }, { pauseMs: TYPING_PAUSE_MS });
  return (
    <label class="wide">
      Player
      <input
        value={name}
        list={list}
        placeholder="Anyone"
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
      <datalist id={list}>
        {similar.data?.rows.map((player) => (
          <option key={player.name} value={player.name} label={counted(player.games, "game")} />
        ))}
      </datalist>
    </label>
  );
}
