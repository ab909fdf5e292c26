id: sync-contacts
description: Copies every contact from an API that has pages, and sometimes answers 429.
params_schema:
  type: object
  required: [url]
  properties:
    url: { type: string, description: The API's address. }

steps:
  sync:
    # Each page has these attempts of its own. A Retry-After is obeyed up to max_delay_ms.
    retry: { max_attempts: 8, base_delay_ms: 500, max_delay_ms: 600000 }
