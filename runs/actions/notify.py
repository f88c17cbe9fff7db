from functools import partial

from runs.actions import messages
from runs.actions.protocol import ActionType

ACTION = ActionType(
    "notify", partial(messages.words, "channel", "Notify"), partial(messages.send, "channel"), reads=True
)
