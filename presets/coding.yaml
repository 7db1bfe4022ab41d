# For coding agents: passwords, keys and credential files become markers, and the work stays with the cloud model
privacy:
  # A private document that the agent reads becomes a notice. An agent's prompt seldom fits a local model.
  private: withhold_results
  kinds:
    PASSWORD: S2
    PRIVATE_KEY: S2
  rules:
    credential_files: S2
    # The agent may have to edit these, so only the secrets in them are hidden.
    env_files: S1
