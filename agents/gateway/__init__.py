"""Every model call goes through `calling.Gateway`. No other package imports `openai`."""
