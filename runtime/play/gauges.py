"""A pack's own observations, as they read for one subject. A player has them from `/look`."""

from tablestage.runtime.kernel.conditions import all_hold
from tablestage.runtime.kernel.frame import Frame
from tablestage.runtime.kernel.state import State
from tablestage.runtime.kernel.things import Id, Subject


def readings_for(state: State, who: Id) -> dict[str, str]:
    if state.get(who, Subject).status == "retired":
        return {}
    frame = Frame(state, {"actor": who})
    firsts = {
        name: next((each.text for each in gauge.readings if all_hold(frame, each.when)), "")
        for name, gauge in state.gauges.items()
    }
    return {name: text for name, text in firsts.items() if text}
