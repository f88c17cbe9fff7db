from django.dispatch import Signal

# run. Sent in the transaction that ends it, whatever the status, under the project's "admission" lock.
run_ended = Signal()
