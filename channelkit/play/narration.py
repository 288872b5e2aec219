"""What happened on the chain, in plain words."""

from collections.abc import Iterator

from channelkit.backend import ChainView, Observation, Phase, RefereeView, Verdict


def narrate(before: Observation | None, chain: ChainView, me: int) -> Iterator[str]:
    old = before.latest if before else ChainView()
    if chain.transactions < old.transactions:
        yield "The chain reorganised and undid a transaction."
    elif (chain.phase, chain.epoch) != (old.phase, old.epoch):
        yield from _new_phase(old, chain, me)
    earlier = {view.game.setup.number: view for view in old.games}
    for view in chain.games:
        yield from _game(earlier.get(view.game.setup.number), view, me)


def _new_phase(old: ChainView, chain: ChainView, me: int) -> Iterator[str]:
    sequence = chain.state.sequence if chain.state else 0
    due = chain.paid[me] + chain.owed[me]
    match chain.phase:
        case Phase.LIVE if chain.epoch:
            yield "Both players signed the dispute off. Play goes on off chain."
        case Phase.LIVE:
            yield "The channel is funded."
        case Phase.DISPUTED if chain.opener == me:
            yield f"You opened a dispute with state {sequence}. The opponent may answer."
        case Phase.DISPUTED:
            yield f"The opponent opened a dispute with state {sequence}."
        case Phase.SETTLED:
            if old.phase is Phase.DISPUTED and old.state != chain.state:
                who = "The opponent" if old.opener == me else "You"
                yield f"{who} answered with the later state {sequence}, which is final."
            else:
                yield f"State {sequence} stands."
            if chain.games:
                yield "The referee has taken over: every move now goes on chain."
        case Phase.CLOSED:
            yield f"The channel is closed, and pays you {due}."
        case Phase.REFUNDED:
            yield f"The channel was not funded in time. You get {due} back."


def _game(old: RefereeView | None, view: RefereeView, me: int) -> Iterator[str]:
    share = f"You get {view.game.shares[me]} of the pot of {view.game.setup.pot}."
    if view.accusation and not (old and old.accusation):
        move = view.accusation.after.moves
        if view.accusation.before.turn == me:
            yield f"The opponent accuses your move {move}. Running it on chain will clear it."
        else:
            yield f"You published the opponent's false move {move}. They must prove it or lose."
    if old and old.verdict:
        return
    if view.verdict is Verdict.SLASH:
        yield f"The slash is decided. {share}"
    elif view.verdict is Verdict.TIMEOUT:
        yield f"The player to move ran out of time. {share}"
    elif view.verdict:
        yield f"The referee ran the last move. {share}"
