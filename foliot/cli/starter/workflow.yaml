# yaml-language-server: $schema=workflow.schema.json
id: welcome
description: Sets up each new customer, and reminds those on a trial three days later.
params_schema:
  type: object
  required: [email, plan]
  properties:
    email: { type: string }
    plan: { type: string }
key: params.email

trigger:
  type: webhook
  path: /signups
  # `foliot dev` makes up this secret, and `foliot send` signs with it.
  auth: { mode: standard_webhooks, secret_from: SIGNUP_WEBHOOK_SECRET }
  filter: { path: body.type, value: customer.created }
  dedup: { id_from: headers.webhook-id }
  params_map:
    email: body.data.email
    plan: body.data.plan

steps:
  create_account:
    retry: { max_attempts: 5 }
  send_welcome:
    depends_on: [create_account]
  let_them_try:
    depends_on: [send_welcome]
    when: { path: params.plan, eq: trial }
    sleep: { seconds: 259200 }
  send_reminder:
    depends_on: [let_them_try]
