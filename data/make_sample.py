#!/usr/bin/env python3
"""Write sample.pgn: games that Stockfish plays against itself at mixed strengths.

Usage: make_sample.py STOCKFISH > sample.pgn      (needs python-chess)

No person played these games. A rating is the engine's strength setting, clocks are simulated,
and evaluations are the mover's own. A weakened engine chooses at random, so each run differs.
"""

import datetime
import random
import sys

import chess
import chess.engine
import chess.pgn

GAMES = 260
NODES = 3000
MAX_PLIES = 180
RATINGS = range(1400, 2801, 200)
TIME_CONTROLS = [(60, 0), (180, 0), (180, 2), (300, 3), (600, 0), (900, 10), (5400, 30)]
OPENINGS = [
    ("A04", "Reti Opening", "Nf3 c5"),
    ("A20", "English Opening", "c4 e5"),
    ("A57", "Benko Gambit", "d4 Nf6 c4 c5 d5 b5"),
    ("A90", "Dutch Defense: Stonewall", "d4 f5 c4 Nf6 g3 e6 Bg2 d5 Nf3 c6"),
    ("B01", "Scandinavian Defense", "e4 d5"),
    ("B07", "Pirc Defense", "e4 d6 d4 Nf6"),
    ("B12", "Caro-Kann Defense: Advance", "e4 c6 d4 d5 e5"),
    ("B22", "Sicilian Defense: Alapin", "e4 c5 c3"),
    ("B36", "Sicilian Defense: Maroczy Bind", "e4 c5 Nf3 Nc6 d4 cxd4 Nxd4 g6 c4"),
    ("B50", "Sicilian Defense", "e4 c5 Nf3 d6"),
    ("B90", "Sicilian Defense: Najdorf", "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6"),
    ("C02", "French Defense: Advance", "e4 e6 d4 d5 e5"),
    ("C33", "King's Gambit Accepted", "e4 e5 f4 exf4"),
    ("C42", "Petrov's Defense", "e4 e5 Nf3 Nf6"),
    ("C50", "Italian Game", "e4 e5 Nf3 Nc6 Bc4 Bc5"),
    ("C60", "Ruy Lopez", "e4 e5 Nf3 Nc6 Bb5"),
    ("C68", "Ruy Lopez: Exchange", "e4 e5 Nf3 Nc6 Bb5 a6 Bxc6 dxc6"),
    ("D02", "London System", "d4 d5 Nf3 Nf6 Bf4"),
    ("D10", "Slav Defense", "d4 d5 c4 c6"),
    ("D32", "Tarrasch Defense", "d4 d5 c4 e6 Nc3 c5 cxd5 exd5"),
    ("D35", "Queen's Gambit: Exchange", "d4 d5 c4 e6 Nc3 Nf6 cxd5 exd5 Bg5 c6 e3"),
    ("D80", "Grunfeld Defense", "d4 Nf6 c4 g6 Nc3 d5"),
    ("E20", "Nimzo-Indian Defense", "d4 Nf6 c4 e6 Nc3 Bb4"),
    ("E70", "King's Indian Defense", "d4 Nf6 c4 g6 Nc3 Bg7 e4 d6"),
]


def play(engine: chess.engine.SimpleEngine, rng: random.Random, number: int) -> chess.pgn.Game:
    eco, opening, line = rng.choice(OPENINGS)
    base, increment = rng.choice(TIME_CONTROLS)
    level = rng.choice(RATINGS)
    near = [rating for rating in RATINGS if abs(rating - level) <= 200]
    ratings = {color: rng.choice(near) for color in chess.COLORS}
    clocks = {color: float(base) for color in chess.COLORS}
    with_evals = number % 3 == 0

    game = chess.pgn.Game()
    node: chess.pgn.GameNode = game
    board, book = chess.Board(), line.split()
    while not board.is_game_over() and board.ply() < MAX_PLIES:
        mover, score = board.turn, None
        if board.ply() < len(book):
            move: chess.Move | None = board.parse_san(book[board.ply()])
        else:
            strength = {"UCI_LimitStrength": True, "UCI_Elo": ratings[mover]}
            limit = chess.engine.Limit(nodes=NODES)
            played = engine.play(board, limit, info=chess.engine.INFO_SCORE, options=strength)
            move, score = played.move, played.info.get("score")
        if move is None:
            break
        board.push(move)
        node = node.add_variation(move)
        clocks[mover] += increment - clocks[mover] * min(0.3, rng.expovariate(22))
        if with_evals and score is not None and not board.is_checkmate():
            node.set_eval(score)
        if number % 3 != 2:
            node.set_clock(round(clocks[mover]))

    date = datetime.date(2024, 1, 1) + datetime.timedelta(days=2 * number)
    game.headers.update(
        Event="plyscan sample: engine games",
        Date=date.strftime("%Y.%m.%d"),
        Round=str(number + 1),
        White=f"Stockfish {ratings[chess.WHITE]}",
        Black=f"Stockfish {ratings[chess.BLACK]}",
        Result=board.result() if board.is_game_over() else "*",
        WhiteElo=str(ratings[chess.WHITE]),
        BlackElo=str(ratings[chess.BLACK]),
        ECO=eco,
        Opening=opening,
        TimeControl=f"{base}+{increment}",
        Termination="Normal" if board.is_game_over() else "Unterminated",
    )
    return game


def main(stockfish: str) -> None:
    rng = random.Random(1)
    with chess.engine.SimpleEngine.popen_uci(stockfish) as engine:
        for number in range(GAMES):
            print(play(engine, rng, number), end="\n\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
