from functools import partial

from runs.actions import messages
from runs.actions.protocol import ActionType

ACTION = ActionType("email", partial(messages.words, "roster", "E-mail"), partial(messages.send, "roster"), reads=True)
