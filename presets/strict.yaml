# A local model reads every text as well, and images, audio and files stay local
privacy:
  unscannable: local
  checkpoints:
    user_message: [rules, model]
    tool_call: [rules, model]
    tool_result: [rules, model]
