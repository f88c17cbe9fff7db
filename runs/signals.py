from django.dispatch import Signal

# run. Sent in the transaction that ends it, whatever the status, under the project's "admission" lock.
run_ended = Signal()
# run. Sent, in the same way, when it starts to wait for an approval.
run_paused = Signal()
