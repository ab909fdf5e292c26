id: receipt
description: Thank the customer for every payment, late or not.
trigger:
  type: webhook
  path: /stripe
  shared: true
  auth: { mode: stripe, secret_from: STRIPE_WEBHOOK_SECRET }
  filter: { path: body.type, value: invoice.paid }
  dedup: { id_from: body.data.object.id }
  params_map: { invoice: body.data.object.id, email: body.data.object.customer_email }
steps:
  thank:
