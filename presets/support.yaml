# For a support desk: customers get realistic stand-ins, so that the model can greet them and keep them apart
redact:
  style: natural
