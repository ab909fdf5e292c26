id: agent
description: Answers a customer with a model and its tools, and asks a person before any refund.
params_schema:
  type: object
  required: [question, approver]
  properties:
    question: { type: string }
    approver: { type: string, description: The address that gets requests for approval. }

steps:
  converse:
    description: May the assistant make the refund that the email describes?
    signals: [approved, rejected]
    # For one send, of which each call to the model or a tool gets at least half.
    timeout_seconds: 240
    retry: { max_attempts: 5 }
