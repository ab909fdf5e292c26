id: weekly-digest
description: Mails one customer their week. Each customer has a schedule, in their own time zone.
params_schema:
  type: object
  required: [customer]
  properties:
    customer: { type: string }

steps:
  send_digest:
