from approvals.kinds import Kind
from runs.decisions.outcomes import ASK_FIRST

# It has no execution of its own: the run does the action when it goes on.
kinds = [Kind(ASK_FIRST)]
