"""Each is sent with `approval`, in the transaction that made the change, under the project's "admission" lock."""

from django.dispatch import Signal

# It is no longer pending: approved, rejected, expired or withdrawn. Sent once.
approval_decided = Signal()
# Nothing more will come of it: it was not approved, was withdrawn, or its execution has an outcome. Sent once.
approval_finished = Signal()
