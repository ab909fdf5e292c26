id: order-delivered
description: Passes the carrier's word on to the order's run, which it finds by order number.

trigger:
  type: webhook
  path: /carrier
  auth: { mode: hmac, header: X-Carrier-Signature, secret_from: CARRIER_WEBHOOK_SECRET }
  filter: { path: body.status, value: delivered }
  dedup: { id_from: body.id }
  params_map: { order_id: body.reference, receipt: body.receipt }

steps:
  tell:
    signal: { workflow: fulfil-order, key: params.order_id, name: delivered, payload: params.receipt }
    # If this webhook overtakes Stripe's, there is no run yet. Keep looking for three days.
    retry: { max_attempts: 300, base_delay_ms: 500, max_delay_ms: 900000 }
