"""One random match, with every check made along the way."""

import traceback
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

from channelkit.errors import ChannelkitError, IllegalMove, UsageError
from channelkit.kit import hostility, secrecy
from channelkit.kit.findings import Fault, Found
from channelkit.kit.playout import Playout, Setup
from channelkit.rules import OVER, Player

MAX_WEIGHED_CHOICES = 32
SECRECY_CHECKS = 6  # in one match
CLOSE_LOOKS = 40  # after that many moves, only some are attacked
_OWN_CODE = str(Path(__file__).parents[1])


class Trial:
    """`picks` are the first choices, by their place in the list. The rest are random."""

    def __init__(self, setup: Setup, picks: Sequence[int] = (), *, restarts: bool = False) -> None:
        self.playout = Playout(setup)
        self.restarts = restarts
        self.picks: list[int] = []
        self.hostile_moves = 0
        self._planned = picks
        self._choosing = Random(f"choices {setup.seed}")
        self._best_elsewhere: list[int] = []  # for each move, the most that another could secure

    def run(self, most_moves: int) -> Found | None:
        playout = self.playout
        try:
            if playout.over:
                raise Found(Fault.DEAD_END, "the game is over before its first move")
            while not playout.over and len(playout.history) < most_moves:
                self._move()
            if playout.over:
                self._check_timeouts()
        except Found as found:
            return found
        except IllegalMove as refusal:
            mover = playout.mover.name
            return Found(Fault.DEAD_END, f"the move of {mover}'s own Seat is refused: {refusal}")
        except UsageError:
            raise
        except Exception as error:
            return Found(Fault.CRASH, _where(error))
        return None

    def _move(self) -> None:
        playout = self.playout
        random = Random(f"attacks {playout.setup.seed} {len(playout.history)}")
        if self.restarts:
            playout.restart(playout.mover)
        playout.advise()
        for seat in playout.seats:
            seat.view(playout.state)
        move = playout.seat.forced(playout.state)
        if forced := move is not None:
            self._best_elsewhere.append(0)
        else:
            move = playout.seat.move(playout.state, self._choose(random))
        if len(playout.history) < CLOSE_LOOKS or forced or random.random() < 0.1:
            self.hostile_moves += hostility.attack(playout, move, random, forced=forced)
        else:
            hostility.agreed_result(playout, playout.rules.move.encode(move), thorough=False)
        playout.play(move)

    def _choose(self, random: Random) -> Any:
        playout = self.playout
        choices = playout.choices()
        if not choices:
            raise Found(
                Fault.DEAD_END,
                f"it is {playout.mover.name}'s turn and no move is legal, so they can only time"
                " out; end the game with the move before, or allow a pass",
            )
        pick = self._choosing.randrange(len(choices))
        if len(self.picks) < len(self._planned):
            pick = self._planned[len(self.picks)] % len(choices)
        self.picks.append(pick)
        if len(self.picks) <= SECRECY_CHECKS:
            secrecy.check_secrecy(playout, choices, random)
        self._best_elsewhere.append(self._best_of_others(choices, pick))
        return choices[pick]

    def _best_of_others(self, choices: Sequence[Any], pick: int) -> int:
        """A choice that does not end the game may, for all we know, win the whole pot."""
        playout = self.playout
        best, pot = 0, sum(playout.deal.stakes)
        if len(choices) > MAX_WEIGHED_CHOICES:
            return pot
        for choice in (choices[place] for place in range(len(choices)) if place != pick):
            with playout.rehearsal() as seat:
                move = playout.rules.move.encode(seat.move(playout.state, choice))
            hostility.agreed_result(playout, move, thorough=False)
            turn, share_a, _ = playout.rules.program.run(*playout.inputs(move))
            if turn != OVER:
                return pot
            best = max(best, playout.share(playout.turn, share_a))
        return best

    def _check_timeouts(self) -> None:
        """Going backwards, `secured` bounds what each player could be sure of from there on."""
        playout = self.playout
        secured = [playout.share(player) for player in Player]
        moves = zip(playout.history, self._best_elsewhere, strict=True)
        for (inputs, timeout_share), elsewhere in reversed(list(moves)):
            secured[inputs.mover] = most = max(secured[inputs.mover], elsewhere)
            if timeout_share > most:
                raise Found(
                    Fault.TIMEOUT_PAYS,
                    f"{Player(inputs.mover).name} gets {timeout_share} by withholding move"
                    f" {inputs.move_number + 1}, and at most {most} by playing on;"
                    " lower that turn's timeout_share",
                )


def _where(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(f"{_OWN_CODE}/")]
    frame = (theirs or frames)[-1]
    what = str(error) if isinstance(error, ChannelkitError) else repr(error)
    return f"{what} at {frame.filename}:{frame.lineno}"
