# For search over documents: stand-ins that an index can match, and a private passage does not stop its batch
redact:
  style: natural
privacy:
  private: withhold
