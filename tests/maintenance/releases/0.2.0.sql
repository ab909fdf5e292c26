-- Written by tests/maintenance/every_state.py.
BEGIN TRANSACTION;
CREATE TABLE alert (
    id TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    step TEXT,
    cause TEXT,
    untold INTEGER NOT NULL,
    found_at INTEGER NOT NULL,
    quiet_until INTEGER NOT NULL,
    example_id TEXT NOT NULL,
    example_message TEXT
);
INSERT INTO "alert" VALUES('afd39517dd76e3f56afd5d7856a5f807','failed_runs','shop','pair','second','handler_error',1,1796126420000,0,'01a23179-de00-7c91-8d98-1e21bd04df20','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰');
CREATE TABLE alert_mark (
    name TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL
);
INSERT INTO "alert_mark" VALUES('read until',1796126410000);
INSERT INTO "alert_mark" VALUES('looked for stuck runs',1796126400001);
CREATE TABLE app (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    name TEXT NOT NULL,
    name_digest TEXT NOT NULL,
    description TEXT,
    handler_url TEXT,
    api_key_hash TEXT NOT NULL,
    signing_secret TEXT NOT NULL,
    previous_signing_secret TEXT,
    rollover_ends_at INTEGER,
    created_at INTEGER NOT NULL
, api_key_by TEXT);
INSERT INTO "app" VALUES('shop','default','shop','8d9001d32c6a703d95921a77115050f3','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰','https://handler.example/tasks','4715531c31af09980da466a588c2e1765fc3a20739a4d0d39147ec16888def06','v1.6Pe22sdsll1ZC7eA5it-okGaoLSJwpHhJ-hGbMNdj45MpNsnF2ICwuDb0vLJs5GuOcV1lZYjTlJg5LBi.bAr1dq92RqPzH5xtkGG33zdcB76_jTUw6xUgoY9Gy5I1KZhVpYNf9mE3rCUDmgcaYg1NKDY_VUTwZ2TkneyaCOPUUA28v1j7DpV6MDmP','v1.zZcK7B0TB-PJmuqPunLB7svA_XQl640-2HTB0cdj_0Q7tGs6jSxmih7F7t8LzegQbVCX9xSVPygTkqE0.dr8HyZeI8LikTq2BG3pjXS5IG4_etR7VhXdWp3j0JUSBNdD-wDrliGNA2KQe0QKw3OnkeFTteehISoG_UmWmQ3plSHBWMQYD3AZ_wpDp',1796212800000,1796126400000,'ops');
CREATE TABLE audit_entry (
    id INTEGER NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    subject TEXT,
    at INTEGER NOT NULL
);
INSERT INTO "audit_entry" VALUES(1,'shop','signing_secret.rotate','ops','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',NULL,1796126400000);
INSERT INTO "audit_entry" VALUES(2,'shop','trigger_secret.set','ops',NULL,'HOOK',1796126400000);
INSERT INTO "audit_entry" VALUES(3,'shop','key.create','ops',NULL,'key-f3azb29h3795yrtg',1796126400000);
CREATE TABLE browser_session (
    cookie_hash TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES person (id) ON DELETE CASCADE,
    attempt TEXT NOT NULL,
    is_open BOOLEAN NOT NULL,
    expires_at INTEGER NOT NULL
);
INSERT INTO "browser_session" VALUES('5418ccbfae8d550f66e94f0aae763643e4b390e75a35f7a0eac446686ce4e836','person-p9ro3ka95sk27diq','ede4d38be6994fba7af694129979983d662b0cf090e34e187fc5fe3ba40c7837',1,1796169600000);
CREATE TABLE bulk_chunk (
    job_id INTEGER NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuids TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);
INSERT INTO "bulk_chunk" VALUES(2,0,'["01a23179-de00-7c91-8da4-317e89a828b5"]');
CREATE TABLE bulk_job (
    id INTEGER NOT NULL PRIMARY KEY,
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL REFERENCES app (id),
    action TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'completed', 'failed', 'cancelled')),
    dry_run BOOLEAN NOT NULL,
    per_second REAL,
    due_at REAL NOT NULL,
    total INTEGER NOT NULL,
    done INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    created_at INTEGER NOT NULL,
    ended_at INTEGER,
    stopped_by TEXT,
    stop_reason TEXT
, from_job TEXT, idempotency_digest TEXT, request_digest TEXT, batch TEXT);
INSERT INTO "bulk_job" VALUES(1,'48331fb9-2819-4440-8854-70a4315f0af4','shop','redrive','completed',1,NULL,1796126400000.0,1,1,0,'ops',NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "bulk_job" VALUES(2,'fe37074c-c2ce-4ce6-80e3-77062b642aa2','shop','edit_state','running',0,NULL,1796126400000.0,1,0,0,'ops',NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE bulk_request (
    job_id INTEGER NOT NULL PRIMARY KEY REFERENCES bulk_job (id) ON DELETE CASCADE,
    caller TEXT NOT NULL,
    arguments TEXT NOT NULL,
    as_sent TEXT NOT NULL
, must_match TEXT);
INSERT INTO "bulk_request" VALUES(1,'{"kind":"operator_token","actor":"ops","credential":"534125de141542e27a3668e21ce0ad7a4820c1a76d97a5d098b1c7df6eca3f1d","app_id":null,"person_id":null,"scope":null}','{}','{"args":{},"filter":null}',NULL);
INSERT INTO "bulk_request" VALUES(2,'{"kind":"operator_token","actor":"ops","credential":"534125de141542e27a3668e21ce0ad7a4820c1a76d97a5d098b1c7df6eca3f1d","app_id":null,"person_id":null,"scope":null}','{"patch":{"edited":true}}','{"args":{"patch":{"edited":true}},"filter":null}',NULL);
CREATE TABLE bulk_result (
    job_id INTEGER NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuid TEXT NOT NULL,
    at INTEGER NOT NULL,
    will_run TEXT NOT NULL,
    error_code TEXT,
    error_message TEXT, plan TEXT, warnings TEXT,
    PRIMARY KEY (job_id, number)
) WITHOUT ROWID
;
INSERT INTO "bulk_result" VALUES(1,1,'01a23179-de00-7c91-8d98-1e21bd04df20',1796126400000,'["second"]',NULL,NULL,'[["second","run",null]]','[]');
CREATE TABLE dedup_window (
    digest TEXT NOT NULL PRIMARY KEY,
    ends_at INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO "dedup_window" VALUES('aaa9e6962bef4678dad76b5c042aa10c',1796130000000);
CREATE TABLE deleted_account (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    PRIMARY KEY (issuer, subject)
);
INSERT INTO "deleted_account" VALUES('clerk','user_deleted');
CREATE TABLE delivery_entry (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    at INTEGER NOT NULL,
    outcome TEXT NOT NULL CHECK (outcome IN (
    'accepted', 'applied', 'ignored', 'deduplicated', 'rejected', 'forbidden'
)),
    reason TEXT,
    run_uuid TEXT,
    replay_of TEXT,
    actor TEXT,
    version INTEGER,
    address TEXT,
    event_id TEXT, first_id TEXT, shared_id TEXT, follow_up_id TEXT, runs INTEGER, skipped INTEGER, bulk_job TEXT, claims TEXT,
    headers TEXT,
    body BLOB
);
INSERT INTO "delivery_entry" VALUES('01a23179-de00-7c91-8dba-fe513e87da25','shop','hooked',1796126400000,'accepted',NULL,'01a23179-de00-7c91-8dba-ff3e30154706',NULL,NULL,1,'/hooks/shop/in','early',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"user-agent":"Werkzeug/3.1.9","host":"localhost","content-type":"application/json","content-length":"15"}',X'7B226964223A20226561726C79227D');
INSERT INTO "delivery_entry" VALUES('01a23179-de00-7c91-8dbd-e630eda4886a','shop','followed',1796126400000,'ignored','no running or failed run has order \"2\"; kept for runs that start before 2026-12-01T12:01:00.000Z',NULL,NULL,NULL,1,'/hooks/shop/later','kept',NULL,NULL,'b07578cc5cc716d7ca673ba6f513b98c',0,0,NULL,NULL,'{"user-agent":"Werkzeug/3.1.9","host":"localhost","content-type":"application/json","content-length":"42"}',X'7B226964223A20226B657074222C202274797065223A202270616964222C20226F72646572223A20327D');
CREATE TABLE erasure_lead (
    run_uuid TEXT NOT NULL,
    lead_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    PRIMARY KEY (run_uuid, lead_id)
);
INSERT INTO "erasure_lead" VALUES('a purged run','its delivery','shop');
CREATE TABLE event (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    step TEXT,
    actor TEXT,
    detail TEXT,
    PRIMARY KEY (run_id, number)
) WITHOUT ROWID;
INSERT INTO "event" VALUES(1,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(1,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(1,3,1796126400000,'step_completed','first',NULL,'{"attempt":1,"stateVersion":1}');
INSERT INTO "event" VALUES(1,4,1796126400000,'attempt_started','second',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(1,5,1796126400000,'step_completed','second',NULL,'{"attempt":1,"stateVersion":2}');
INSERT INTO "event" VALUES(1,6,1796126400000,'run_completed',NULL,NULL,NULL);
INSERT INTO "event" VALUES(2,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(2,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(2,3,1796126400000,'step_completed','first',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(2,4,1796126400000,'attempt_started','second',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(2,5,1796126400000,'step_failed','second',NULL,'{"attempt":1,"error":{"class":"handler_error","message":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰","status":500,"body":"{\"error\": {\"message\": \"tab\\t line\\r\\n slash\\\\ \\\\N \\\\. quote''\\\" nul\\u0000 \\u00e9 \\ud83d\\udd70\", \"retryable\": false}}"}}');
INSERT INTO "event" VALUES(2,6,1796126400000,'run_failed',NULL,NULL,'{"error":{"class":"handler_error","message":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰","step":"second"}}');
INSERT INTO "event" VALUES(3,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(3,2,1796126400000,'step_waiting','never',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(3,3,1796126400000,'run_cancelled',NULL,'ops','{"reason":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"}');
INSERT INTO "event" VALUES(4,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(4,2,1796126400000,'attempt_started','flaky',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(4,3,1796126400000,'attempt_failed','flaky',NULL,'{"attempt":1,"error":{"class":"handler_error","message":"broken","status":500,"body":"{\"error\": {\"message\": \"broken\", \"retryable\": true}}"},"retryAt":"2026-12-01T12:01:03.417Z"}');
INSERT INTO "event" VALUES(5,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(5,2,1796126400000,'attempt_started','later',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(5,3,1796126400000,'attempt_deferred','later',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(6,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(6,2,1796126400000,'attempt_started','taken',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(7,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(8,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(8,2,1796126400000,'step_waiting','nap',NULL,'{"reason":"sleep","until":"2026-12-01T13:00:00.000Z"}');
INSERT INTO "event" VALUES(8,3,1796126400000,'step_skipped','rare',NULL,'{"reason":"''params.x eq 1'' does not hold"}');
INSERT INTO "event" VALUES(9,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(9,2,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(9,3,1796126400000,'signal_received',NULL,'ops','{"signal":"early"}');
INSERT INTO "event" VALUES(10,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(10,2,1796126400000,'attempt_started','tell',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(10,3,1796126400000,'attempt_failed','tell',NULL,'{"attempt":1,"error":{"class":"run_not_found","message":"no run of ''hooked'' has the key ''late''"},"retryAt":"2026-12-01T12:00:01.089Z"}');
INSERT INTO "event" VALUES(11,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(12,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(12,2,1796126400000,'attempt_started','scarce',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(13,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(14,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(15,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(15,2,1796126400000,'run_admitted',NULL,NULL,NULL);
INSERT INTO "event" VALUES(15,3,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(16,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(17,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(17,2,1796126400000,'items_listed','each',NULL,'{"total":3}');
INSERT INTO "event" VALUES(17,3,1796126400000,'attempt_started','each',NULL,'{"attempt":1,"queuedMs":0,"index":0}');
INSERT INTO "event" VALUES(17,4,1796126400000,'step_completed','each',NULL,'{"attempt":1,"index":0}');
INSERT INTO "event" VALUES(17,5,1796126400000,'attempt_started','each',NULL,'{"attempt":1,"queuedMs":0,"index":1}');
INSERT INTO "event" VALUES(18,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(18,2,1796126400000,'step_waiting','sub',NULL,'{"reason":"child","runId":"01a23179-de00-7c91-8dbf-aaa5ef9bae45"}');
INSERT INTO "event" VALUES(19,1,1796126400000,'run_started',NULL,'trigger:webhook','{"version":1}');
INSERT INTO "event" VALUES(19,2,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(20,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(20,2,1796126400000,'step_waiting','one',NULL,'{"reason":"signal","signals":["go"]}');
INSERT INTO "event" VALUES(21,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(21,2,1796126400000,'attempt_started','loop',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(21,3,1796126400000,'attempt_started','patch',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(21,4,1796126400000,'call_completed','loop',NULL,'{"call":{"name":"a","n":1},"kind":"run","attempt":1}');
INSERT INTO "event" VALUES(21,5,1796126400000,'call_completed','loop',NULL,'{"call":{"name":"w","n":1},"kind":"links"}');
INSERT INTO "event" VALUES(21,6,1796126400000,'call_waiting','loop',NULL,'{"call":{"name":"w","n":1},"kind":"wait","signals":["go"]}');
INSERT INTO "event" VALUES(21,7,1796126400000,'attempt_handed_back','loop',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(21,8,1796126400000,'attempt_started','loop',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(21,9,1796126400000,'attempt_handed_back','loop',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(21,10,1796126400000,'step_completed','patch',NULL,'{"attempt":1,"stateVersion":1}');
INSERT INTO "event" VALUES(22,1,1796126400000,'run_started',NULL,'run:01a23179-de00-7c91-8db8-51b4c10ed360','{"version":1}');
INSERT INTO "event" VALUES(22,2,1796126400000,'attempt_started','first',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(23,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
INSERT INTO "event" VALUES(23,2,1796126400000,'attempt_started','book',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(23,3,1796126400000,'undo_started',NULL,'ops','{"cause":"cancelled"}');
INSERT INTO "event" VALUES(23,4,1796126400000,'step_completed','book',NULL,'{"attempt":1}');
INSERT INTO "event" VALUES(23,5,1796126400000,'attempt_started','unbook',NULL,'{"attempt":1,"queuedMs":0}');
INSERT INTO "event" VALUES(24,1,1796126400000,'run_started',NULL,'ops','{"version":1}');
CREATE TABLE hook (
    address_digest TEXT NOT NULL,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES workflow_version (id),
    PRIMARY KEY (app_id, workflow)
);
INSERT INTO "hook" VALUES('14cb4d770e23c20ccc0a109fcf3e3314','shop','hooked',16);
INSERT INTO "hook" VALUES('531cad96c601985221b5f648bd1a69fc','shop','followed',17);
CREATE TABLE hook_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (app_id, workflow, name)
);
INSERT INTO "hook_secret" VALUES('shop','hooked','HOOK');
INSERT INTO "hook_secret" VALUES('shop','followed','HOOK');
CREATE TABLE invitation (
    id TEXT NOT NULL PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    email TEXT NOT NULL,
    address_digest TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    invited_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
INSERT INTO "invitation" VALUES('inv-rh3dyd1m8tiz72qn','ws-qnvdne1ywek7qpmq','invited@example.com','11ebc77bcec1fb7b213693b53beb428c','viewer','user:user_0',1796126400000,1797336000000);
CREATE TABLE kept_follow_up (
    entry_id TEXT NOT NULL PRIMARY KEY,
    match_digest TEXT NOT NULL,
    event TEXT NOT NULL,
    ends_at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    signal TEXT,
    idempotency_key TEXT,
    payload_bytes INTEGER NOT NULL,
    payload TEXT NOT NULL
);
INSERT INTO "kept_follow_up" VALUES('01a23179-de00-7c91-8dbd-e630eda4886a','456e5afb79f28feb34fc2b8946d22c46','b07578cc5cc716d7ca673ba6f513b98c',1796126460000,'trigger:webhook','go','b07578cc5cc716d7ca673ba6f513b98c',4,'null');
CREATE TABLE kept_state (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);
INSERT INTO "kept_state" VALUES(21,0,'{}');
CREATE TABLE key_check (
    id INTEGER NOT NULL PRIMARY KEY,
    sealed TEXT NOT NULL
);
INSERT INTO "key_check" VALUES(1,'v1.ApULyAIQECMkhWTmQc8YkCUOnCWIoRqo1VazDZzxMGqUe-6C0jAfUqWGo4YGQBAeZMA7rBne3TzegjkA.D3rRq0puwHwtOuD0ic2VGQg4qfFXuXEJzLJtpA');
CREATE TABLE key_turn (
    id INTEGER NOT NULL PRIMARY KEY,
    line TEXT NOT NULL,
    group_id TEXT NOT NULL,
    limit_id TEXT NOT NULL,
    due_at INTEGER NOT NULL
);
INSERT INTO "key_turn" VALUES(1,'shop keyed own 0 *shop/keyed/own','*shop/keyed/own','*shop/keyed/own tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000);
CREATE TABLE last_push (
    app_id TEXT NOT NULL PRIMARY KEY,
    at INTEGER NOT NULL,
    error_class TEXT,
    status INTEGER
);
INSERT INTO "last_push" VALUES('shop',1796126400000,NULL,NULL);
CREATE TABLE link (
    token TEXT NOT NULL PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    item INTEGER NOT NULL,
    call_number INTEGER NOT NULL,
    address TEXT NOT NULL,
    signal TEXT NOT NULL,
    state TEXT NOT NULL
);
INSERT INTO "link" VALUES('lnk_ed491a5299c2a659df6ea0c5557f012df109745c',21,'loop',-1,2,'loop:-1:w:1','go','unused');
CREATE TABLE membership (
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    person_id TEXT NOT NULL REFERENCES person (id),
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    joined_at INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, person_id)
);
INSERT INTO "membership" VALUES('ws-qnvdne1ywek7qpmq','person-w66360jsakixgnb6','owner',1796126400000);
CREATE TABLE pause (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    step TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    at INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'paused',
    PRIMARY KEY (app_id, workflow, step)
);
INSERT INTO "pause" VALUES('shop','paused','held','ops','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000,'paused');
CREATE TABLE permit (
    token TEXT NOT NULL,
    limit_id TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (token, limit_id)
);
INSERT INTO "permit" VALUES('e0c590e5e14fe62b178fecb42af4dcf3','shop/limited/scarce',1796126461000);
CREATE TABLE person (
    id TEXT NOT NULL PRIMARY KEY,
    subject TEXT NOT NULL,
    name TEXT,
    email TEXT,
    profile_at INTEGER NOT NULL,
    address_digests TEXT NOT NULL
, issuer TEXT NOT NULL DEFAULT 'clerk');
INSERT INTO "person" VALUES('person-w66360jsakixgnb6','user_0','First Owner','user_0@example.com',1700000000000,'b244057eab2ab14748189406c3c99278','clerk');
INSERT INTO "person" VALUES('person-p9ro3ka95sk27diq','visitor','Person visitor','visitor@example.com',1796126400000,'01a57457d5887a322fbfbefe0e99c7dc','http://127.0.0.1:42207');
CREATE TABLE place (
    id INTEGER NOT NULL PRIMARY KEY,
    queue TEXT NOT NULL,
    run_id INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN (
        'waiting', 'holding', 'leaving'
    )),
    displaces BOOLEAN NOT NULL,
    due_at INTEGER
, line TEXT NOT NULL DEFAULT '', key TEXT);
INSERT INTO "place" VALUES(1,'9fc2738dfd55e7095ed7d8ce4f8432c4',15,'holding',0,NULL,'shop serial  0 ','');
INSERT INTO "place" VALUES(2,'9fc2738dfd55e7095ed7d8ce4f8432c4',16,'waiting',0,NULL,'shop serial  0 ','');
CREATE TABLE process (
    id TEXT NOT NULL PRIMARY KEY,
    seen_at INTEGER NOT NULL
);
INSERT INTO "process" VALUES('ff2da5813026a833',1796126400000);
CREATE TABLE resumption (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    step TEXT NOT NULL,
    actor TEXT NOT NULL,
    reason TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (app_id, workflow, step)
);
INSERT INTO "resumption" VALUES('shop','paused','held','ops','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000);
CREATE TABLE run (
    id INTEGER NOT NULL PRIMARY KEY,
    uuid TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'running', 'completed', 'failed', 'cancelled'
    )),
    key_digest TEXT,
    idempotency_digest TEXT,
    created_at INTEGER NOT NULL,
    ended_at INTEGER,
    open_steps INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    state_version INTEGER NOT NULL,
    place TEXT CHECK (place IN (
        'waiting', 'holding'
    )),
    root_id INTEGER REFERENCES run (id) ON DELETE CASCADE,
    parent_uuid TEXT,
    parent_step TEXT,
    parent_item INTEGER,
    depth INTEGER,
    ordinal INTEGER,
    error_class TEXT,
    error_step TEXT,
    error_message TEXT
, state_bytes INTEGER NOT NULL DEFAULT 2, undoing TEXT, reopened_at INTEGER, scheduled_at INTEGER, traceparent TEXT, error_cause TEXT, revision INTEGER NOT NULL DEFAULT 0);
INSERT INTO "run" VALUES(1,'01a23179-de00-7c91-8d96-d8dc3a83add0','shop','pair',1,'completed',NULL,'4ddb3e96801a1ee2b77dc5247c0db478',1796126400000,1796126400000,0,6,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,12,NULL,NULL,NULL,NULL,NULL,2);
INSERT INTO "run" VALUES(2,'01a23179-de00-7c91-8d98-1e21bd04df20','shop','pair',1,'failed',NULL,'5d28a90f4498a81461efbaf6f628a19d',1796126400000,1796126400000,0,6,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'handler_error','second','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',2,NULL,NULL,NULL,NULL,'0cc6876633a1',2);
INSERT INTO "run" VALUES(3,'01a23179-de00-7c91-8d99-f7b8d89ba1c0','shop','cancelled',2,'cancelled',NULL,'8b47045eb7b8ca42aa967f33ee1d014b',1796126400000,1796126400000,0,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(4,'01a23179-de00-7c91-8d9c-7b29566efc4a','shop','retrying',3,'running',NULL,'66e11022d98ccacefb7fd99f9eedc2e8',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(5,'01a23179-de00-7c91-8d9d-cd39f1293ed6','shop','deferred',4,'running',NULL,'a706016085b2165ee8db5b8cd64ce79e',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(6,'01a23179-de00-7c91-8d9f-9f9c8a5cc171','shop','claimed',5,'running',NULL,'d79d3458a58877cd8e48c18ebaf4c27b',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(7,'01a23179-de00-7c91-8da1-84b250f8ec02','shop','worker',6,'running',NULL,'87eba76e7f3164534045ba922e7770fb',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(8,'01a23179-de00-7c91-8da2-cc1a5d097fe6','shop','sleep',7,'running',NULL,'0afa5bb5d5f1787945e555e91474675b',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(9,'01a23179-de00-7c91-8da4-317e89a828b5','shop','signal',8,'running',NULL,'d041924c15885af6d06530a425c6dbff',1796126400000,NULL,2,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(10,'01a23179-de00-7c91-8da6-3919f95e13d0','shop','relay',9,'running',NULL,'682fbae20f3428bcec4c117c57bea18d',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(11,'01a23179-de00-7c91-8daa-a069bcefe6c9','shop','paused',10,'running',NULL,'a7a9dc5bcf71adb2edc202814060a5ab',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(12,'01a23179-de00-7c91-8dac-440c583c7a9c','shop','limited',11,'running',NULL,'4cea37fadf072aabffe7ea89a9efe3c7',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(13,'01a23179-de00-7c91-8dad-0d09ce14840f','shop','limited',11,'running',NULL,'55ea09e5715d0a8d9d94018d473bf23b',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(14,'01a23179-de00-7c91-8dae-d7bd69d4e7af','shop','keyed',12,'running',NULL,NULL,1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(15,'01a23179-de00-7c91-8db1-6968b1f65e84','shop','serial',13,'running',NULL,'e77b141e2388d56c0cb9cb1aef69f74d',1796126400000,NULL,1,3,0,'holding',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(16,'01a23179-de00-7c91-8db3-491bffe797e5','shop','serial',13,'running',NULL,'d1b92de2d2079261b3abb4d275473f8f',1796126400000,NULL,1,1,0,'waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(17,'01a23179-de00-7c91-8db5-0e369226b047','shop','items',14,'running',NULL,'5f3c4f8580d392e422e7c2f6802674ac',1796126400000,NULL,1,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(18,'01a23179-de00-7c91-8db8-51b4c10ed360','shop','child',15,'running',NULL,'ddc9e669194254cef019a29d3619a2c1',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(19,'01a23179-de00-7c91-8dba-ff3e30154706','shop','hooked',16,'running','f408830bcc7fab370819172244aa32e3','f408830bcc7fab370819172244aa32e3',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(20,'01a23179-de00-7c91-8dbd-4a715688afb6','shop','followed',17,'running',NULL,NULL,1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(21,'01a23179-de00-7c91-8dbf-2404c316d3d6','shop','function',18,'running',NULL,'78f9ac018e554365069108352dacabb7',1796126400000,NULL,1,10,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,14,NULL,NULL,NULL,NULL,NULL,3);
INSERT INTO "run" VALUES(22,'01a23179-de00-7c91-8dbf-aaa5ef9bae45','shop','pair',1,'running',NULL,NULL,1796126400000,NULL,2,2,0,NULL,18,'01a23179-de00-7c91-8db8-51b4c10ed360','sub',-1,1,1,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(23,'01a23179-de00-7c91-8dc2-611e0bcf66ad','shop','undoing',19,'running',NULL,'5ecc086e5bc35fc88cc9d9aa16708c75',1796126400000,NULL,1,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,'cancelled',NULL,NULL,NULL,NULL,2);
INSERT INTO "run" VALUES(24,'01a23179-de00-7c91-8dc5-42eecb2353d8','shop','pair',1,'running',NULL,'d36be6494248ee06ac18f38ea1119dfe',1796126400000,NULL,2,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE run_label (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    app_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;
INSERT INTO "run_label" VALUES(20,'order','c8bd69874287bdec71cfca9f7020bd88','shop',1796126400000,'1');
CREATE TABLE run_payload (
    run_id INTEGER NOT NULL PRIMARY KEY REFERENCES run (id) ON DELETE CASCADE,
    key TEXT,
    idempotency_key TEXT,
    params_length INTEGER NOT NULL,
    state TEXT NOT NULL,
    params TEXT NOT NULL
);
INSERT INTO "run_payload" VALUES(1,NULL,'completed',68,'{"seen":1.5}','{"text":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"}');
INSERT INTO "run_payload" VALUES(2,NULL,'failed',2,'{}','{}');
INSERT INTO "run_payload" VALUES(3,NULL,'cancelled',2,'{}','{}');
INSERT INTO "run_payload" VALUES(4,NULL,'retrying',2,'{}','{}');
INSERT INTO "run_payload" VALUES(5,NULL,'deferred',2,'{}','{}');
INSERT INTO "run_payload" VALUES(6,NULL,'claimed',2,'{}','{}');
INSERT INTO "run_payload" VALUES(7,NULL,'worker',2,'{}','{}');
INSERT INTO "run_payload" VALUES(8,NULL,'sleep',2,'{}','{}');
INSERT INTO "run_payload" VALUES(9,NULL,'signal',2,'{}','{}');
INSERT INTO "run_payload" VALUES(10,NULL,'relay',13,'{}','{"id":"late"}');
INSERT INTO "run_payload" VALUES(11,NULL,'paused',2,'{}','{}');
INSERT INTO "run_payload" VALUES(12,NULL,'pushing',2,'{}','{}');
INSERT INTO "run_payload" VALUES(13,NULL,'limit',2,'{}','{}');
INSERT INTO "run_payload" VALUES(14,NULL,NULL,72,'{}','{"customer":"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"}');
INSERT INTO "run_payload" VALUES(15,NULL,'holding',2,'{}','{}');
INSERT INTO "run_payload" VALUES(16,NULL,'concurrency',2,'{}','{}');
INSERT INTO "run_payload" VALUES(17,NULL,'items',15,'{}','{"all":[1,2,3]}');
INSERT INTO "run_payload" VALUES(18,NULL,'child',2,'{}','{}');
INSERT INTO "run_payload" VALUES(19,'early','early',14,'{}','{"id":"early"}');
INSERT INTO "run_payload" VALUES(20,NULL,NULL,11,'{}','{"order":1}');
INSERT INTO "run_payload" VALUES(21,NULL,'function',2,'{"later":true}','{}');
INSERT INTO "run_payload" VALUES(22,NULL,NULL,2,'{}','{}');
INSERT INTO "run_payload" VALUES(23,NULL,'undoing',2,'{}','{}');
INSERT INTO "run_payload" VALUES(24,NULL,'queued',2,'{}','{}');
CREATE TABLE schedule (
    app_id TEXT NOT NULL,
    id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL,
    cron TEXT NOT NULL,
    timezone TEXT NOT NULL,
    overlap TEXT NOT NULL,
    paused BOOLEAN NOT NULL,
    next_at INTEGER,
    planned_at INTEGER NOT NULL,
    last_run TEXT,
    skipped_ticks INTEGER NOT NULL,
    skipped_in_a_row INTEGER NOT NULL,
    skipped_at INTEGER,
    skip_cause TEXT,
    skip_message TEXT,
    params TEXT NOT NULL,
    PRIMARY KEY (app_id, id)
);
INSERT INTO "schedule" VALUES('shop','workflow:nightly','nightly',20,'@daily','UTC','skip',0,1796169600000,1796126400000,NULL,0,0,NULL,NULL,NULL,'{}');
CREATE TABLE "schema_migration" ("id" INTEGER NOT NULL PRIMARY KEY, "name" VARCHAR(255) NOT NULL, "applied" DATETIME NOT NULL);
INSERT INTO "schema_migration" VALUES(1,'0001_runs','2026-12-29 17:28:13.896486');
INSERT INTO "schema_migration" VALUES(2,'0002_triggers','2026-12-29 17:28:13.910283');
INSERT INTO "schema_migration" VALUES(3,'0003_people','2026-12-29 17:28:13.923033');
INSERT INTO "schema_migration" VALUES(4,'0004_bulk_jobs','2026-12-29 17:28:13.938161');
INSERT INTO "schema_migration" VALUES(5,'0005_alerts','2026-12-29 17:28:13.948598');
INSERT INTO "schema_migration" VALUES(6,'0006_failures','2026-12-29 17:28:13.958738');
INSERT INTO "schema_migration" VALUES(7,'0007_turns','2026-12-29 17:28:14.031156');
INSERT INTO "schema_migration" VALUES(8,'0008_phases','2026-12-29 17:28:14.227373');
INSERT INTO "schema_migration" VALUES(9,'0009_issuers','2026-12-29 17:28:14.274759');
INSERT INTO "schema_migration" VALUES(10,'0010_scoped_keys','2026-12-29 17:28:14.283744');
INSERT INTO "schema_migration" VALUES(11,'0011_shared_addresses','2026-12-29 17:28:14.312055');
INSERT INTO "schema_migration" VALUES(12,'0012_labels','2026-12-29 17:28:14.336059');
INSERT INTO "schema_migration" VALUES(13,'0013_calls','2026-12-29 17:28:14.378781');
INSERT INTO "schema_migration" VALUES(14,'0015_origins','2026-12-29 17:28:14.394260');
INSERT INTO "schema_migration" VALUES(15,'0016_schedules','2026-12-29 17:28:14.408785');
INSERT INTO "schema_migration" VALUES(16,'0017_limit_keys','2026-12-29 17:28:14.447774');
INSERT INTO "schema_migration" VALUES(17,'0018_previews','2026-12-29 17:28:14.485784');
INSERT INTO "schema_migration" VALUES(18,'0020_console','2026-12-29 17:28:14.502569');
INSERT INTO "schema_migration" VALUES(19,'0021_revisions','2026-12-29 17:28:14.517332');
CREATE TABLE scoped_key (
    id TEXT NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    key_hash TEXT NOT NULL,
    created_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    last_used_at INTEGER,
    deleted_at INTEGER
);
INSERT INTO "scoped_key" VALUES('key-f3azb29h3795yrtg','shop','ci','deploy','e89fe27d23295f8fa28adb8178699e7d52c76267eae54244b0c6f8169e389cfe','ops',1796126400000,NULL,NULL,NULL);
CREATE TABLE secrets_revision (
    app_id TEXT NOT NULL PRIMARY KEY REFERENCES app (id),
    number INTEGER NOT NULL
);
INSERT INTO "secrets_revision" VALUES('shop',1);
CREATE TABLE signal (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    idempotency_digest TEXT,
    taken BOOLEAN NOT NULL,
    payload TEXT NOT NULL, address TEXT,
    PRIMARY KEY (run_id, number)
);
INSERT INTO "signal" VALUES(9,3,'early',NULL,0,'"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"',NULL);
CREATE TABLE step (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'pending', 'waiting', 'running', 'completed', 'failed', 'skipped', 'cancelled'
    )),
    open_dependencies INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    task_id TEXT,
    answer TEXT,
    skip_cause TEXT,
    skip_reason TEXT,
    started_at INTEGER,
    ended_at INTEGER,
    error_class TEXT,
    error_message TEXT,
    error_status INTEGER,
    error_body TEXT,
    child TEXT,
    item_counts TEXT, output_bytes INTEGER NOT NULL DEFAULT 0, call_counts TEXT, error_call TEXT, marks INTEGER NOT NULL DEFAULT 0, error_cause TEXT,
    PRIMARY KEY (run_id, item, name)
) WITHOUT ROWID;
INSERT INTO "step" VALUES(1,-1,'first','completed',0,1,'task_01a23179de007c918d96d8dc3a83add09f4e0d7cbc98',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,59,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(1,-1,'second','completed',0,1,'task_01a23179de007c918d96d8dc3a83add00d40a7731473',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,59,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(2,-1,'first','completed',0,1,'task_01a23179de007c918d981e21bd04df206107f6c92630',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(2,-1,'second','failed',0,1,'task_01a23179de007c918d981e21bd04df20f45a8bf760e7',NULL,NULL,NULL,1796126400000,1796126400000,'handler_error','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',500,'{\"error\": {\"message\": \"tab\\t line\\r\\n slash\\\\ \\\\N \\\\. quote''\\\" nul\\u0000 \\u00e9 \\ud83d\\udd70\", \"retryable\": false}}',NULL,NULL,0,NULL,NULL,1,'0cc6876633a1');
INSERT INTO "step" VALUES(3,-1,'never','cancelled',0,0,'task_01a23179de007c918d99f7b8d89ba1c0000000000001',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(4,-1,'flaky','waiting',0,1,'task_01a23179de007c918d9c7b29566efc4ab1e6ef1b714e',NULL,NULL,NULL,1796126400000,NULL,'handler_error','broken',500,'{\"error\": {\"message\": \"broken\", \"retryable\": true}}',NULL,NULL,0,NULL,NULL,1,'f526795c9539');
INSERT INTO "step" VALUES(5,-1,'later','running',0,1,'task_01a23179de007c918d9dcd39f1293ed67f70fede41eb',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(6,-1,'taken','running',0,1,'task_01a23179de007c918d9f9f9c8a5cc1719b560a96fdf8',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(7,-1,'free','waiting',0,0,'task_01a23179de007c918da184b250f8ec026426e4f38497',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(8,-1,'nap','waiting',0,0,'task_01a23179de007c918da2cc1a5d097fe6d32c970a1708',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(8,-1,'rare','skipped',0,0,NULL,NULL,'condition','''params.x eq 1'' does not hold',NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(9,-1,'one','waiting',0,0,'task_01a23179de007c918da4317e89a828b5000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(10,-1,'tell','waiting',0,1,'task_01a23179de007c918da63919f95e13d0dc3221e6c692',NULL,NULL,NULL,1796126400000,NULL,'run_not_found','no run of ''hooked'' has the key ''late''',NULL,NULL,NULL,NULL,0,NULL,NULL,1,'3ca79dd0e9ab');
INSERT INTO "step" VALUES(11,-1,'held','waiting',0,0,'task_01a23179de007c918daaa069bcefe6c923127b18a202',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(12,-1,'scarce','running',0,1,'task_01a23179de007c918dac440c583c7a9ca3ee7817b8b7',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(13,-1,'scarce','waiting',0,0,'task_01a23179de007c918dad0d09ce14840f44b72929276c',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(14,-1,'own','waiting',0,0,'task_01a23179de007c918daed7bd69d4e7af527094de891a',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(15,-1,'one','waiting',0,0,'task_01a23179de007c918db16968b1f65e84000000000002',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(17,-1,'each','waiting',0,0,NULL,NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,'3 2 0 1 0 6 0 3',0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(17,0,'each','completed',0,1,'task_01a23179de007c918db50e369226b0472ef1e06a2a6b',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,6,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(17,1,'each','running',0,1,'task_01a23179de007c918db50e369226b047c989aab68d26',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(18,-1,'sub','waiting',0,1,'task_01a23179de007c918db851b4c10ed360a52e34ecc040',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,'01a23179-de00-7c91-8dbf-aaa5ef9bae45',NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(19,-1,'one','waiting',0,0,'task_01a23179de007c918dbaff3e30154706000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(20,-1,'one','waiting',0,0,'task_01a23179de007c918dbd4a715688afb6000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(21,-1,'loop','waiting',0,0,'task_01a23179de007c918dbf2404c316d3d6947dcb0c675b',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'3 1 8d 0 2 2 2 0 0 0',NULL,1,NULL);
INSERT INTO "step" VALUES(21,-1,'patch','completed',0,1,'task_01a23179de007c918dbf2404c316d3d6505ebd021a71',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(22,-1,'first','running',0,1,'task_01a23179de007c918dbfaaa5ef9bae458e0c98e60c5d',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(23,-1,'book','completed',0,1,'task_01a23179de007c918dc2611e0bcf66adfac922555b61',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,3,NULL);
INSERT INTO "step" VALUES(23,-1,'unbook','running',0,1,'task_01a23179de007c918dc2611e0bcf66ad88e5f1f220fd',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(24,-1,'first','waiting',0,0,'task_01a23179de007c918dc542eecb2353d87475233a7eef',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
CREATE TABLE step_call (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    call_id TEXT NOT NULL,
    call_name TEXT NOT NULL,
    n INTEGER NOT NULL,
    kind TEXT NOT NULL,
    number INTEGER NOT NULL,
    status TEXT NOT NULL,
    ended_number INTEGER,
    attempts INTEGER NOT NULL,
    token TEXT,
    due_at INTEGER,
    wait_id TEXT,
    workflow TEXT,
    child TEXT,
    data_bytes INTEGER NOT NULL,
    started_at INTEGER,
    ended_at INTEGER,
    signals TEXT,
    skip_reason TEXT,
    error_class TEXT,
    error_message TEXT,
    data TEXT,
    PRIMARY KEY (run_id, item, name, key)
);
INSERT INTO "step_call" VALUES(21,-1,'loop','a:1','task_01a23179de007c918dbf2404c316d3d6947dcb0c675b:a:1','a',1,'run',1,'completed',1,1,'2977349cca5fda537e1a771426a5c94c',NULL,NULL,NULL,NULL,59,1796126400000,1796126400000,NULL,NULL,NULL,NULL,'"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_call" VALUES(21,-1,'loop','w:1:links','task_01a23179de007c918dbf2404c316d3d6947dcb0c675b:w:1:links','w',1,'links',2,'completed',2,0,'2977349cca5fda537e1a771426a5c94c',NULL,NULL,NULL,NULL,82,1796126400000,1796126400000,' go ',NULL,NULL,NULL,'{"go":"https://foliot.example/@link/lnk_ed491a5299c2a659df6ea0c5557f012df109745c"}');
INSERT INTO "step_call" VALUES(21,-1,'loop','w:1','task_01a23179de007c918dbf2404c316d3d6947dcb0c675b:w:1','w',1,'wait',3,'waiting',NULL,0,'2977349cca5fda537e1a771426a5c94c',NULL,'wait_877649f1a32ed3095e6d0660',NULL,NULL,0,1796126400000,NULL,' go ',NULL,NULL,NULL,NULL);
CREATE TABLE step_input (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    input TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);
INSERT INTO "step_input" VALUES(17,-1,'each','{}');
INSERT INTO "step_input" VALUES(17,0,'each','1');
INSERT INTO "step_input" VALUES(17,1,'each','2');
INSERT INTO "step_input" VALUES(17,2,'each','3');
CREATE TABLE "step_limit" (
    limit_id TEXT NOT NULL PRIMARY KEY,
    opens_at REAL NOT NULL,
    concurrency INTEGER
, group_id TEXT NOT NULL DEFAULT '', key_paths TEXT NOT NULL DEFAULT '', idle_at INTEGER NOT NULL DEFAULT 0);
INSERT INTO "step_limit" VALUES('shop/limited/scarce',1.7961264033333332519e+12,1,'shop/limited/scarce','',1796126413334);
CREATE TABLE step_output (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (run_id, item, name)
);
INSERT INTO "step_output" VALUES(1,-1,'first','"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_output" VALUES(1,-1,'second','"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_output" VALUES(17,0,'each','"done"');
CREATE TABLE task (
    run_id INTEGER NOT NULL REFERENCES run (id) ON DELETE CASCADE,
    item INTEGER NOT NULL,
    name TEXT NOT NULL,
    task_id TEXT NOT NULL,
    app_id TEXT NOT NULL,
    workflow TEXT NOT NULL,
    phase TEXT NOT NULL,
    line TEXT NOT NULL,
    limit_id TEXT NOT NULL,
    due_at INTEGER,
    paused BOOLEAN NOT NULL,
    failures INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    holder TEXT,
    token TEXT,
    deadline INTEGER,
    signals TEXT, reason TEXT, state_version INTEGER,
    PRIMARY KEY (run_id, item, name)
) WITHOUT ROWID;
INSERT INTO "task" VALUES(4,-1,'flaky','task_01a23179de007c918d9c7b29566efc4ab1e6ef1b714e','shop','retrying','push','shop retrying  0 ','shop',1796126463417,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(5,-1,'later','task_01a23179de007c918d9dcd39f1293ed67f70fede41eb','shop','deferred','claimed','shop deferred  0 ','shop',1796130000000,0,0,0,NULL,'75190a5eaaa279d24729f38de9f93707',1796130000000,NULL,NULL,0);
INSERT INTO "task" VALUES(6,-1,'taken','task_01a23179de007c918d9f9f9c8a5cc1719b560a96fdf8','shop','claimed','claimed','shop claimed  0 ','shop',1796130000000,0,0,0,NULL,'86d4da58515e0a174aecb09cdabdffdf',1796130000000,NULL,NULL,0);
INSERT INTO "task" VALUES(7,-1,'free','task_01a23179de007c918da184b250f8ec026426e4f38497','shop','worker','pull','shop worker free 0 ','shop',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,-1,'nap','task_01a23179de007c918da2cc1a5d097fe6d32c970a1708','shop','sleep','waiting','shop sleep  0 ','shop',1796130000000,0,0,0,NULL,NULL,NULL,NULL,'sleep',NULL);
INSERT INTO "task" VALUES(9,-1,'one','task_01a23179de007c918da4317e89a828b5000000000001','shop','signal','waiting','shop signal  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(10,-1,'tell','task_01a23179de007c918da63919f95e13d0dc3221e6c692','shop','relay','waiting','shop relay  0 ','shop',1796126401089,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(11,-1,'held','task_01a23179de007c918daaa069bcefe6c923127b18a202','shop','paused','push','shop paused  0 ','shop',1796126400000,1,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(12,-1,'scarce','task_01a23179de007c918dac440c583c7a9ca3ee7817b8b7','shop','limited','pushing','shop limited  0 ','shop/limited/scarce',1796126460000,0,0,0,'ff2da5813026a833','e0c590e5e14fe62b178fecb42af4dcf3',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(13,-1,'scarce','task_01a23179de007c918dad0d09ce14840f44b72929276c','shop','limited','push','shop limited  0 shop/limited/scarce','shop/limited/scarce',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(14,-1,'own','task_01a23179de007c918daed7bd69d4e7af527094de891a','shop','keyed','pull','shop keyed own 0 *shop/keyed/own','*shop/keyed/own tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(15,-1,'one','task_01a23179de007c918db16968b1f65e84000000000002','shop','serial','waiting','shop serial  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(17,1,'each','task_01a23179de007c918db50e369226b047c989aab68d26','shop','items','pushing','shop items  0 ','shop',1796126460000,0,0,0,'ff2da5813026a833','92743acdf715232d325d681397fb4b5e',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(18,-1,'sub','task_01a23179de007c918db851b4c10ed360a52e34ecc040','shop','child','waiting','shop child  0 ','shop',NULL,0,1,0,NULL,NULL,NULL,NULL,'child',NULL);
INSERT INTO "task" VALUES(19,-1,'one','task_01a23179de007c918dbaff3e30154706000000000001','shop','hooked','waiting','shop hooked  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(20,-1,'one','task_01a23179de007c918dbd4a715688afb6000000000001','shop','followed','waiting','shop followed  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(21,-1,'loop','task_01a23179de007c918dbf2404c316d3d6947dcb0c675b','shop','function','waiting','shop function  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',0);
INSERT INTO "task" VALUES(22,-1,'first','task_01a23179de007c918dbfaaa5ef9bae458e0c98e60c5d','shop','pair','pushing','shop pair  0 ','shop',1796126460000,0,0,0,'ff2da5813026a833','bdf5624cdabe3a715a39930a8f16ffcd',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(23,-1,'unbook','task_01a23179de007c918dc2611e0bcf66ad88e5f1f220fd','shop','undoing','pushing','shop undoing  0 ','shop',1796126460000,0,0,0,'ff2da5813026a833','0a897a9ca1b9d1ccce56173c756240fa',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(24,-1,'first','task_01a23179de007c918dc542eecb2353d87475233a7eef','shop','pair','push','shop pair  0 ','shop',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE trigger_secret (
    app_id TEXT NOT NULL REFERENCES app (id),
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    previous_sealed TEXT,
    rollover_ends_at INTEGER,
    updated_at INTEGER NOT NULL,
    updated_by TEXT NOT NULL,
    PRIMARY KEY (app_id, name)
);
INSERT INTO "trigger_secret" VALUES('shop','HOOK','v1.tghipQT6itprR3fcX9xfaNh8dBcSln7cVxv5Vu_d0FZke6Jx-XPR4a3Ukvbo_5D5XEnDP5jAyIfH0xrt.bKBxizN91LegvJwW5vJcm7lqFwsmldHKKbMMhf-UwJ9tMv1sYc3ciCelHw0ivJR1kQ1GuoJ55P0',NULL,NULL,1796126400000,'ops');
CREATE TABLE workflow_head (
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    version_id INTEGER NOT NULL REFERENCES workflow_version (id),
    deleted BOOLEAN NOT NULL,
    PRIMARY KEY (app_id, workflow)
);
INSERT INTO "workflow_head" VALUES('shop','pair',1,0);
INSERT INTO "workflow_head" VALUES('shop','cancelled',2,0);
INSERT INTO "workflow_head" VALUES('shop','retrying',3,0);
INSERT INTO "workflow_head" VALUES('shop','deferred',4,0);
INSERT INTO "workflow_head" VALUES('shop','claimed',5,0);
INSERT INTO "workflow_head" VALUES('shop','worker',6,0);
INSERT INTO "workflow_head" VALUES('shop','sleep',7,0);
INSERT INTO "workflow_head" VALUES('shop','signal',8,0);
INSERT INTO "workflow_head" VALUES('shop','relay',9,0);
INSERT INTO "workflow_head" VALUES('shop','paused',10,0);
INSERT INTO "workflow_head" VALUES('shop','limited',11,0);
INSERT INTO "workflow_head" VALUES('shop','keyed',12,0);
INSERT INTO "workflow_head" VALUES('shop','serial',13,0);
INSERT INTO "workflow_head" VALUES('shop','items',14,0);
INSERT INTO "workflow_head" VALUES('shop','child',15,0);
INSERT INTO "workflow_head" VALUES('shop','hooked',16,0);
INSERT INTO "workflow_head" VALUES('shop','followed',17,0);
INSERT INTO "workflow_head" VALUES('shop','function',18,0);
INSERT INTO "workflow_head" VALUES('shop','undoing',19,0);
INSERT INTO "workflow_head" VALUES('shop','nightly',20,0);
CREATE TABLE workflow_version (
    id INTEGER NOT NULL PRIMARY KEY,
    app_id TEXT NOT NULL REFERENCES app (id),
    workflow TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    created_by TEXT NOT NULL,
    document TEXT NOT NULL,
    source TEXT NOT NULL
);
INSERT INTO "workflow_version" VALUES(1,'shop','pair',1,'347bfd620e6461cca170d44e8826d7ff',1796126400000,'ops','{"id":"pair","steps":{"first":null,"second":{"depends_on":["first"]}}}','{\"id\": \"pair\", \"steps\": {\"first\": null, \"second\": {\"depends_on\": [\"first\"]}}}');
INSERT INTO "workflow_version" VALUES(2,'shop','cancelled',1,'e4640dbbb3db6da1c1531da9529dbaaa',1796126400000,'ops','{"id":"cancelled","steps":{"never":{"wait":{"signal":"go"}}}}','{\"id\": \"cancelled\", \"steps\": {\"never\": {\"wait\": {\"signal\": \"go\"}}}}');
INSERT INTO "workflow_version" VALUES(3,'shop','retrying',1,'7fe7ab589dbfa7cdfd45b23f0f118f33',1796126400000,'ops','{"id":"retrying","steps":{"flaky":{"retry":{"base_delay_ms":60000}}}}','{\"id\": \"retrying\", \"steps\": {\"flaky\": {\"retry\": {\"base_delay_ms\": 60000}}}}');
INSERT INTO "workflow_version" VALUES(4,'shop','deferred',1,'1f45c03ecab2780b25dfbeccd7beaf29',1796126400000,'ops','{"id":"deferred","steps":{"later":{"timeout_seconds":3600}}}','{\"id\": \"deferred\", \"steps\": {\"later\": {\"timeout_seconds\": 3600}}}');
INSERT INTO "workflow_version" VALUES(5,'shop','claimed',1,'4fc8f109669f15e1fd570cc963d63b46',1796126400000,'ops','{"id":"claimed","steps":{"taken":{"dispatch":"pull","timeout_seconds":3600}}}','{\"id\": \"claimed\", \"steps\": {\"taken\": {\"dispatch\": \"pull\", \"timeout_seconds\": 3600}}}');
INSERT INTO "workflow_version" VALUES(6,'shop','worker',1,'ec66ae640888dc11194e04ea7ee5f0f3',1796126400000,'ops','{"id":"worker","steps":{"free":{"dispatch":"pull"}}}','{\"id\": \"worker\", \"steps\": {\"free\": {\"dispatch\": \"pull\"}}}');
INSERT INTO "workflow_version" VALUES(7,'shop','sleep',1,'f1389e57032c76b001ed7afc7ed1aa1d',1796126400000,'ops','{"id":"sleep","steps":{"nap":{"sleep":{"seconds":3600}},"rare":{"when":{"path":"params.x","eq":1}}}}','{\"id\": \"sleep\", \"steps\": {\"nap\": {\"sleep\": {\"seconds\": 3600}}, \"rare\": {\"when\": {\"path\": \"params.x\", \"eq\": 1}}}}');
INSERT INTO "workflow_version" VALUES(8,'shop','signal',1,'bb1cecb954fc7a2ed147dbbb81fbea89',1796126400000,'ops','{"id":"signal","steps":{"one":{"wait":{"signal":"go"}},"two":{"depends_on":"one","wait":{"signal":"early"}}}}','{\"id\": \"signal\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}, \"two\": {\"depends_on\": \"one\", \"wait\": {\"signal\": \"early\"}}}}');
INSERT INTO "workflow_version" VALUES(9,'shop','relay',1,'4aab3da8234eb14e7d3a09141a759ae3',1796126400000,'ops','{"id":"relay","steps":{"tell":{"signal":{"workflow":"hooked","key":"params.id","name":"go"}}}}','{\"id\": \"relay\", \"steps\": {\"tell\": {\"signal\": {\"workflow\": \"hooked\", \"key\": \"params.id\", \"name\": \"go\"}}}}');
INSERT INTO "workflow_version" VALUES(10,'shop','paused',1,'17809f1df3c9e2b4119e85a9a62cde9c',1796126400000,'ops','{"id":"paused","steps":{"held":null}}','{\"id\": \"paused\", \"steps\": {\"held\": null}}');
INSERT INTO "workflow_version" VALUES(11,'shop','limited',1,'ee3c0d256ceca3a0ea71aef24bb1841b',1796126400000,'ops','{"id":"limited","steps":{"scarce":{"limit":{"concurrency":1,"per_second":0.3}}}}','{\"id\": \"limited\", \"steps\": {\"scarce\": {\"limit\": {\"concurrency\": 1, \"per_second\": 0.3}}}}');
INSERT INTO "workflow_version" VALUES(12,'shop','keyed',1,'94517daf47d4465be183f127a6448a87',1796126400000,'ops','{"id":"keyed","steps":{"own":{"dispatch":"pull","limit":{"key":"params.customer","concurrency":1}}}}','{\"id\": \"keyed\", \"steps\": {\"own\": {\"dispatch\": \"pull\", \"limit\": {\"key\": \"params.customer\", \"concurrency\": 1}}}}');
INSERT INTO "workflow_version" VALUES(13,'shop','serial',1,'b1f084b361b842d5af1a57bdec3aa965',1796126400000,'ops','{"id":"serial","steps":{"one":{"wait":{"signal":"go"}}},"concurrency":{"limit":1}}','{\"id\": \"serial\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}}, \"concurrency\": {\"limit\": 1}}');
INSERT INTO "workflow_version" VALUES(14,'shop','items',1,'747a1d1e2b632a5ad376e854b9161bcb',1796126400000,'ops','{"id":"items","steps":{"each":{"for_each":"params.all","max_parallel":1}}}','{\"id\": \"items\", \"steps\": {\"each\": {\"for_each\": \"params.all\", \"max_parallel\": 1}}}');
INSERT INTO "workflow_version" VALUES(15,'shop','child',1,'c266378bf8cb18ca4db540ccb0bd9e25',1796126400000,'ops','{"id":"child","steps":{"sub":{"workflow":{"id":"pair"}}}}','{\"id\": \"child\", \"steps\": {\"sub\": {\"workflow\": {\"id\": \"pair\"}}}}');
INSERT INTO "workflow_version" VALUES(16,'shop','hooked',1,'79f0a119729f1d499a22e9218548ff42',1796126400000,'ops','{"id":"hooked","steps":{"one":{"wait":{"signal":"go"}}},"trigger":{"type":"webhook","path":"/in","auth":{"mode":"shared_secret","header":"X-Token","secret_from":"HOOK"},"dedup":{"id_from":"body.id"},"params_map":{"id":"body.id"}},"key":"params.id"}','{\"id\": \"hooked\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}}, \"trigger\": {\"type\": \"webhook\", \"path\": \"/in\", \"auth\": {\"mode\": \"shared_secret\", \"header\": \"X-Token\", \"secret_from\": \"HOOK\"}, \"dedup\": {\"id_from\": \"body.id\"}, \"params_map\": {\"id\": \"body.id\"}}, \"key\": \"params.id\"}');
INSERT INTO "workflow_version" VALUES(17,'shop','followed',1,'f1dbf13ee3af44bf2dd5da6b3a591cfc',1796126400000,'ops','{"id":"followed","steps":{"one":{"wait":{"signal":"go"}}},"trigger":{"type":"webhook","path":"/later","auth":{"mode":"shared_secret","header":"X-Token","secret_from":"HOOK"},"dedup":{"id_from":"body.id"},"follow_ups":{"filter":{"path":"body.type","value":"paid"},"match":{"order":"body.order"},"signal":"go","keep_minutes":1}},"labels":{"order":"params.order"}}','{\"id\": \"followed\", \"steps\": {\"one\": {\"wait\": {\"signal\": \"go\"}}}, \"trigger\": {\"type\": \"webhook\", \"path\": \"/later\", \"auth\": {\"mode\": \"shared_secret\", \"header\": \"X-Token\", \"secret_from\": \"HOOK\"}, \"dedup\": {\"id_from\": \"body.id\"}, \"follow_ups\": {\"filter\": {\"path\": \"body.type\", \"value\": \"paid\"}, \"match\": {\"order\": \"body.order\"}, \"signal\": \"go\", \"keep_minutes\": 1}}, \"labels\": {\"order\": \"params.order\"}}');
INSERT INTO "workflow_version" VALUES(18,'shop','function',1,'b68ddced389e1149d20ef3cdb92833b6',1796126400000,'ops','{"id":"function","steps":{"loop":{"signals":"go"},"patch":null}}','{\"id\": \"function\", \"steps\": {\"loop\": {\"signals\": \"go\"}, \"patch\": null}}');
INSERT INTO "workflow_version" VALUES(19,'shop','undoing',1,'c81989ed5f452a3cc6bbd98cbc3523f2',1796126400000,'ops','{"id":"undoing","steps":{"book":null,"unbook":{"undoes":"book"}},"timeout_seconds":3600}','{\"id\": \"undoing\", \"steps\": {\"book\": null, \"unbook\": {\"undoes\": \"book\"}}, \"timeout_seconds\": 3600}');
INSERT INTO "workflow_version" VALUES(20,'shop','nightly',1,'8480d5189fb4abe401365ffbaeb9481a',1796126400000,'ops','{"id":"nightly","steps":{"tick":null},"schedule":{"cron":"@daily"}}','{\"id\": \"nightly\", \"steps\": {\"tick\": null}, \"schedule\": {\"cron\": \"@daily\"}}');
CREATE TABLE workspace (
    id TEXT NOT NULL PRIMARY KEY,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO "workspace" VALUES('default','default',0);
INSERT INTO "workspace" VALUES('ws-qnvdne1ywek7qpmq','Shop',1796126400000);
CREATE UNIQUE INDEX "schema_migration_name" ON "schema_migration" ("name");
CREATE UNIQUE INDEX app_api_key_hash ON app (api_key_hash);
CREATE UNIQUE INDEX app_name ON app (workspace_id, name_digest);
CREATE INDEX audit_entry_by_app ON audit_entry (app_id, id);
CREATE UNIQUE INDEX workflow_version_number ON workflow_version (app_id, workflow, number);
CREATE UNIQUE INDEX run_uuid ON run (uuid);
CREATE UNIQUE INDEX run_idempotency ON run (app_id, workflow, idempotency_digest)
    WHERE idempotency_digest IS NOT NULL;
CREATE INDEX run_by_key ON run (key_digest, created_at, id) WHERE key_digest IS NOT NULL;
CREATE INDEX run_by_time ON run (created_at, id);
CREATE INDEX run_by_app ON run (app_id, created_at, id);
CREATE INDEX run_by_workflow ON run (app_id, workflow, created_at, id);
CREATE INDEX run_unfinished ON run (status, app_id, created_at, id) WHERE status <> 'completed';
CREATE INDEX run_by_root ON run (root_id, ordinal) WHERE root_id IS NOT NULL;
CREATE INDEX root_by_end ON run (status, ended_at) WHERE ended_at IS NOT NULL AND root_id IS NULL;
CREATE INDEX child_by_end ON run (status, ended_at)
    WHERE ended_at IS NOT NULL AND root_id IS NOT NULL;
CREATE INDEX dedup_window_ends_at ON dedup_window (ends_at);
CREATE INDEX place_in_queue ON place (queue, state, id);
CREATE INDEX place_of_run ON place (run_id);
CREATE INDEX place_due ON place (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX membership_by_person ON membership (person_id);
CREATE UNIQUE INDEX invitation_address ON invitation (address_digest, workspace_id);
CREATE INDEX invitation_by_workspace ON invitation (workspace_id, created_at)
;
CREATE UNIQUE INDEX bulk_job_uuid ON bulk_job (uuid);
CREATE INDEX bulk_job_by_app ON bulk_job (app_id, id);
CREATE INDEX bulk_job_running ON bulk_job (app_id, due_at) WHERE status = 'running';
CREATE INDEX bulk_job_by_end ON bulk_job (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX step_by_error ON step (error_class, name, run_id) WHERE error_class IS NOT NULL
;
CREATE INDEX task_by_id ON task (task_id) WHERE item >= 0;
CREATE INDEX task_push ON task (line, due_at) WHERE phase = 'push' AND NOT paused;
CREATE INDEX task_pull ON task (app_id, line, due_at) WHERE phase = 'pull' AND NOT paused;
CREATE INDEX task_check ON task (line, due_at) WHERE phase = 'check';
CREATE INDEX task_paused ON task (app_id, workflow, name) WHERE paused;
CREATE INDEX task_held ON task (holder) WHERE holder IS NOT NULL;
CREATE INDEX task_failing ON task (app_id, workflow, name) WHERE failures >= 3;
CREATE INDEX place_due_in_line ON place (line, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX place_due_in_queue ON place (queue, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX pause_under_way ON pause (app_id) WHERE state <> 'paused';
CREATE INDEX permit_by_limit ON permit (limit_id, expires_at);
CREATE UNIQUE INDEX person_identity ON person (issuer, subject);
CREATE UNIQUE INDEX browser_session_attempt ON browser_session (attempt);
CREATE INDEX browser_session_by_person ON browser_session (person_id);
CREATE INDEX browser_session_by_expiry ON browser_session (expires_at)
;
CREATE UNIQUE INDEX scoped_key_key_hash ON scoped_key (key_hash);
CREATE INDEX scoped_key_by_app ON scoped_key (app_id, created_at) WHERE deleted_at IS NULL
;
CREATE INDEX hook_by_address ON hook (address_digest);
CREATE INDEX kept_follow_up_by_match ON kept_follow_up (match_digest, entry_id);
CREATE INDEX kept_follow_up_by_end ON kept_follow_up (ends_at);
CREATE INDEX delivery_entry_by_app ON delivery_entry (app_id, workflow, outcome, id);
CREATE INDEX delivery_entry_by_run ON delivery_entry (run_uuid, id) WHERE run_uuid IS NOT NULL;
CREATE INDEX delivery_entry_unverified ON delivery_entry (app_id, workflow, id)
    WHERE address IS NULL
;
CREATE INDEX delivery_entry_by_source ON delivery_entry (replay_of, id) WHERE replay_of IS NOT NULL;
CREATE INDEX delivery_entry_by_event ON delivery_entry (event_id, app_id, id)
    WHERE event_id IS NOT NULL;
CREATE INDEX delivery_entry_shared ON delivery_entry (shared_id, id) WHERE shared_id IS NOT NULL;
CREATE INDEX delivery_entry_follow_up ON delivery_entry (follow_up_id, outcome, id)
    WHERE follow_up_id IS NOT NULL
;
CREATE INDEX run_label_by_value ON run_label (digest, app_id, created_at, run_id)
;
CREATE INDEX step_call_open ON step_call (run_id, name, item) WHERE status IN ('waiting', 'due');
CREATE INDEX step_call_ended ON step_call (run_id, item, name, ended_number)
    WHERE ended_number IS NOT NULL;
CREATE INDEX link_of_step ON link (run_id, name, item);
CREATE INDEX task_by_state ON task (run_id, state_version)
    WHERE item >= 0 AND state_version IS NOT NULL;
CREATE INDEX schedule_next_at ON schedule (next_at);
CREATE INDEX schedule_planned_at ON schedule (planned_at);
CREATE INDEX schedule_of_app ON schedule (app_id, next_at);
CREATE INDEX schedule_of_workflow ON schedule (app_id, workflow, id);
CREATE INDEX schedule_skipping ON schedule (skipped_at) WHERE skipped_at IS NOT NULL;
CREATE INDEX schedule_skipping_in_app ON schedule (app_id, skipped_at) WHERE skipped_at IS NOT NULL;
CREATE INDEX step_limit_idle_at ON step_limit (idle_at);
CREATE INDEX step_limit_in_group ON step_limit (group_id, limit_id);
CREATE INDEX permit_by_expiry ON permit (expires_at);
CREATE INDEX key_turn_in_line ON key_turn (line, due_at, id);
CREATE INDEX key_turn_of_key ON key_turn (group_id, limit_id);
CREATE INDEX task_keyed ON task (limit_id, line, due_at)
    WHERE phase IN ('push', 'pull') AND NOT paused AND substr(limit_id, 1, 1) = '*';
CREATE INDEX place_of_workflow ON place (line, queue) WHERE state <> 'leaving'
;
CREATE UNIQUE INDEX bulk_job_idempotency ON bulk_job (app_id, idempotency_digest)
    WHERE idempotency_digest IS NOT NULL;
CREATE INDEX run_unsuccessful
    ON run (status, app_id, created_at, id, workflow, error_step, error_class, error_cause, uuid)
    WHERE status IN ('failed', 'cancelled')
;
CREATE INDEX bulk_job_by_batch ON bulk_job (batch, id) WHERE batch IS NOT NULL;
CREATE INDEX task_timer ON task (due_at) WHERE phase <> 'pushing' AND phase <> 'push' AND phase <> 'pull' AND phase <> 'check' AND due_at IS NOT NULL;
CREATE INDEX task_timer_line ON task (line, due_at) WHERE phase <> 'pushing' AND phase <> 'push' AND phase <> 'pull' AND phase <> 'check' AND due_at IS NOT NULL
;
COMMIT;
