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
INSERT INTO "alert" VALUES('afd39517dd76e3f56afd5d7856a5f807','failed_runs','shop','pair','second','handler_error',1,1796126420000,0,'01a23179-de00-7c9b-86d0-e010b72c22fe','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰');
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
INSERT INTO "app" VALUES('shop','default','shop','8d9001d32c6a703d95921a77115050f3','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰','https://handler.example/tasks','75da9dff5d025fddfbaef897a75cf25a52f38b9905e05bebda6ebb9893f8ca1b','v1.GElkNC2EhpsFe3FKQnO2ozEdKmTdmc5ybGuqBjZCtXm5VTke-hBO_NJuI08OdqyqZs-YY1q43I9AAx3o.pVnTTxRbEzEU_E4tuyM6GQn6OAzjQ38MJsFOwNzM-4vzK9C2_YaUQTrMQ7x2R9v7sBo2uAQLelJXqw3gs1cNUOAmz_d5n4S6OlpWPU7R','v1.Ze-XpMt7qff5QmdU1yoB7JPGXz7y5InKVfX2XYE4Dj9ZFGEOYxCFIAgIFHzrJ6lZwWztL_QRDz71vCki.03RtraMi4B7LGvBZTw9HXtuMSr5uu-feJ3fukQQCvtw_Ntu9CsCmS0qAhLBwqzMhXQLQNIwL0gmtclGmCOPx40C73spIYYSMXlnH3d1i',1796212800000,1796126400000,'ops');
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
INSERT INTO "audit_entry" VALUES(3,'shop','key.create','ops',NULL,'key-kej79ox3ampe8had',1796126400000);
CREATE TABLE browser_session (
    cookie_hash TEXT NOT NULL PRIMARY KEY,
    person_id TEXT NOT NULL REFERENCES person (id) ON DELETE CASCADE,
    attempt TEXT NOT NULL,
    is_open BOOLEAN NOT NULL,
    expires_at INTEGER NOT NULL
);
INSERT INTO "browser_session" VALUES('55057f8438643b824a7b4036b99903487ff766d740ab58882aaeae0b97d4c8e8','person-pvscux9rjqjtf6py','e02af43c07ac0b9f552b34e08bab45385b3ed54ee9c713fc0a4e65a4cd0de156',1,1796169600000);
CREATE TABLE bulk_chunk (
    job_id INTEGER NOT NULL REFERENCES bulk_job (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    run_uuids TEXT NOT NULL,
    PRIMARY KEY (job_id, number)
);
INSERT INTO "bulk_chunk" VALUES(2,0,'["01a23179-de00-7c9b-86d2-5e66e90cbc2a"]');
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
INSERT INTO "bulk_job" VALUES(1,'56247880-bd9b-4e02-ad62-f1695c091a6d','shop','redrive','completed',1,NULL,1796126400000.0,1,1,0,'ops',NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "bulk_job" VALUES(2,'0d78c275-1713-4bb9-a1c0-90767f8f09b7','shop','edit_state','running',0,NULL,1796126400000.0,1,0,0,'ops',NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "bulk_result" VALUES(1,1,'01a23179-de00-7c9b-86d0-e010b72c22fe',1796126400000,'["second"]',NULL,NULL,'[["second","run",null]]','[]');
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
INSERT INTO "delivery_entry" VALUES('01a23179-de00-7c9b-86d4-aae0bf76e3ec','shop','hooked',1796126400000,'accepted',NULL,'01a23179-de00-7c9b-86d4-ab93a09c4dae',NULL,NULL,1,'/hooks/shop/in','early',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"user-agent":"Werkzeug/3.1.9","host":"localhost","content-type":"application/json","content-length":"15"}',X'7B226964223A20226561726C79227D');
INSERT INTO "delivery_entry" VALUES('01a23179-de00-7c9b-86d4-fcc739558fb7','shop','followed',1796126400000,'ignored','no running or failed run has order \"2\"; kept for runs that start before 2026-12-01T12:01:00.000Z',NULL,NULL,NULL,1,'/hooks/shop/later','kept',NULL,NULL,'b07578cc5cc716d7ca673ba6f513b98c',0,0,NULL,NULL,'{"user-agent":"Werkzeug/3.1.9","host":"localhost","content-type":"application/json","content-length":"42"}',X'7B226964223A20226B657074222C202274797065223A202270616964222C20226F72646572223A20327D');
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
INSERT INTO "event" VALUES(4,3,1796126400000,'attempt_failed','flaky',NULL,'{"attempt":1,"error":{"class":"handler_error","message":"broken","status":500,"body":"{\"error\": {\"message\": \"broken\", \"retryable\": true}}"},"retryAt":"2026-12-01T12:01:05.356Z"}');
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
INSERT INTO "event" VALUES(10,3,1796126400000,'attempt_failed','tell',NULL,'{"attempt":1,"error":{"class":"run_not_found","message":"no run of ''hooked'' has the key ''late''"},"retryAt":"2026-12-01T12:00:01.014Z"}');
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
INSERT INTO "event" VALUES(18,2,1796126400000,'step_waiting','sub',NULL,'{"reason":"child","runId":"01a23179-de00-7c9b-86d5-3c2c0447bec6"}');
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
INSERT INTO "event" VALUES(22,1,1796126400000,'run_started',NULL,'run:01a23179-de00-7c9b-86d4-6c968d9637d0','{"version":1}');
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
INSERT INTO "invitation" VALUES('inv-mnye136bsxg98fj3','ws-5ri0ekmj77d8pl2w','invited@example.com','11ebc77bcec1fb7b213693b53beb428c','viewer','user:user_0',1796126400000,1797336000000);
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
INSERT INTO "kept_follow_up" VALUES('01a23179-de00-7c9b-86d4-fcc739558fb7','456e5afb79f28feb34fc2b8946d22c46','b07578cc5cc716d7ca673ba6f513b98c',1796126460000,'trigger:webhook','go','b07578cc5cc716d7ca673ba6f513b98c',4,'null');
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
INSERT INTO "key_check" VALUES(1,'v1.nHNLAVGEpXlrz0M1NZgfu2gJrE55_85ojD4_ehUSKrhq1jZELguK70kZE4elwJdhLht3Cy6aTagwqFz0.Io0_iSXun0VC-zUOXZv7d0QYg2AWROmXjHox_w');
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
INSERT INTO "link" VALUES('lnk_05ad00135d03420f47404155c081f8e500f5449e',21,'loop',-1,2,'loop:-1:w:1','go','unused');
CREATE TABLE membership (
    workspace_id TEXT NOT NULL REFERENCES workspace (id),
    person_id TEXT NOT NULL REFERENCES person (id),
    role TEXT NOT NULL CHECK (role IN ('viewer', 'operator', 'owner')),
    joined_at INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, person_id)
);
INSERT INTO "membership" VALUES('ws-5ri0ekmj77d8pl2w','person-37r4y7xjrrmpzd98','owner',1796126400000);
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
INSERT INTO "permit" VALUES('cfc97ffea06f0ec5e1226136f4ecc65a','shop/limited/scarce',1796126461000);
CREATE TABLE person (
    id TEXT NOT NULL PRIMARY KEY,
    subject TEXT NOT NULL,
    name TEXT,
    email TEXT,
    profile_at INTEGER NOT NULL,
    address_digests TEXT NOT NULL
, issuer TEXT NOT NULL DEFAULT 'clerk');
INSERT INTO "person" VALUES('person-37r4y7xjrrmpzd98','user_0','First Owner','user_0@example.com',1700000000000,'b244057eab2ab14748189406c3c99278','clerk');
INSERT INTO "person" VALUES('person-pvscux9rjqjtf6py','visitor','Person visitor','visitor@example.com',1796126400000,'01a57457d5887a322fbfbefe0e99c7dc','http://127.0.0.1:33895');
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
INSERT INTO "process" VALUES('e02a50939f8f4c63',1796126400000);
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
INSERT INTO "run" VALUES(1,'01a23179-de00-7c9b-86d0-b2b716e0be84','shop','pair',1,'completed',NULL,'4ddb3e96801a1ee2b77dc5247c0db478',1796126400000,1796126400000,0,6,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,12,NULL,NULL,NULL,NULL,NULL,2);
INSERT INTO "run" VALUES(2,'01a23179-de00-7c9b-86d0-e010b72c22fe','shop','pair',1,'failed',NULL,'5d28a90f4498a81461efbaf6f628a19d',1796126400000,1796126400000,0,6,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'handler_error','second','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',2,NULL,NULL,NULL,NULL,'0cc6876633a1',2);
INSERT INTO "run" VALUES(3,'01a23179-de00-7c9b-86d1-1a2db7966ed4','shop','cancelled',2,'cancelled',NULL,'8b47045eb7b8ca42aa967f33ee1d014b',1796126400000,1796126400000,0,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(4,'01a23179-de00-7c9b-86d1-806f35dc9233','shop','retrying',3,'running',NULL,'66e11022d98ccacefb7fd99f9eedc2e8',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(5,'01a23179-de00-7c9b-86d1-b14434b26943','shop','deferred',4,'running',NULL,'a706016085b2165ee8db5b8cd64ce79e',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(6,'01a23179-de00-7c9b-86d1-e0889566f1b8','shop','claimed',5,'running',NULL,'d79d3458a58877cd8e48c18ebaf4c27b',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(7,'01a23179-de00-7c9b-86d2-12ca93075dc6','shop','worker',6,'running',NULL,'87eba76e7f3164534045ba922e7770fb',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(8,'01a23179-de00-7c9b-86d2-391ee42d3a41','shop','sleep',7,'running',NULL,'0afa5bb5d5f1787945e555e91474675b',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(9,'01a23179-de00-7c9b-86d2-5e66e90cbc2a','shop','signal',8,'running',NULL,'d041924c15885af6d06530a425c6dbff',1796126400000,NULL,2,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(10,'01a23179-de00-7c9b-86d2-9ac4050de096','shop','relay',9,'running',NULL,'682fbae20f3428bcec4c117c57bea18d',1796126400000,NULL,1,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(11,'01a23179-de00-7c9b-86d3-1fd8fc9ef5e3','shop','paused',10,'running',NULL,'a7a9dc5bcf71adb2edc202814060a5ab',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(12,'01a23179-de00-7c9b-86d3-524f5e851559','shop','limited',11,'running',NULL,'4cea37fadf072aabffe7ea89a9efe3c7',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(13,'01a23179-de00-7c9b-86d3-63a69958e207','shop','limited',11,'running',NULL,'55ea09e5715d0a8d9d94018d473bf23b',1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(14,'01a23179-de00-7c9b-86d3-9641ccfd11a5','shop','keyed',12,'running',NULL,NULL,1796126400000,NULL,1,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(15,'01a23179-de00-7c9b-86d3-c5b4e504b474','shop','serial',13,'running',NULL,'e77b141e2388d56c0cb9cb1aef69f74d',1796126400000,NULL,1,3,0,'holding',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(16,'01a23179-de00-7c9b-86d3-e3be2525ea08','shop','serial',13,'running',NULL,'d1b92de2d2079261b3abb4d275473f8f',1796126400000,NULL,1,1,0,'waiting',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(17,'01a23179-de00-7c9b-86d4-12e83a27abe7','shop','items',14,'running',NULL,'5f3c4f8580d392e422e7c2f6802674ac',1796126400000,NULL,1,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(18,'01a23179-de00-7c9b-86d4-6c968d9637d0','shop','child',15,'running',NULL,'ddc9e669194254cef019a29d3619a2c1',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "run" VALUES(19,'01a23179-de00-7c9b-86d4-ab93a09c4dae','shop','hooked',16,'running','f408830bcc7fab370819172244aa32e3','f408830bcc7fab370819172244aa32e3',1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(20,'01a23179-de00-7c9b-86d4-e53e03821a5a','shop','followed',17,'running',NULL,NULL,1796126400000,NULL,1,2,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(21,'01a23179-de00-7c9b-86d5-2b0eec1a716c','shop','function',18,'running',NULL,'78f9ac018e554365069108352dacabb7',1796126400000,NULL,1,10,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,14,NULL,NULL,NULL,NULL,NULL,3);
INSERT INTO "run" VALUES(22,'01a23179-de00-7c9b-86d5-3c2c0447bec6','shop','pair',1,'running',NULL,NULL,1796126400000,NULL,2,2,0,NULL,18,'01a23179-de00-7c9b-86d4-6c968d9637d0','sub',-1,1,1,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "run" VALUES(23,'01a23179-de00-7c9b-86d5-a0225a8192ab','shop','undoing',19,'running',NULL,'5ecc086e5bc35fc88cc9d9aa16708c75',1796126400000,NULL,1,5,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,'cancelled',NULL,NULL,NULL,NULL,2);
INSERT INTO "run" VALUES(24,'01a23179-de00-7c9b-86d5-f8939bc437dd','shop','pair',1,'running',NULL,'d36be6494248ee06ac18f38ea1119dfe',1796126400000,NULL,2,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL,NULL,NULL,0);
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
INSERT INTO "schema_migration" VALUES(1,'0001_runs','2026-12-29 18:11:06.641322');
INSERT INTO "schema_migration" VALUES(2,'0002_triggers','2026-12-29 18:11:06.643643');
INSERT INTO "schema_migration" VALUES(3,'0003_people','2026-12-29 18:11:06.645244');
INSERT INTO "schema_migration" VALUES(4,'0004_bulk_jobs','2026-12-29 18:11:06.646762');
INSERT INTO "schema_migration" VALUES(5,'0005_alerts','2026-12-29 18:11:06.647974');
INSERT INTO "schema_migration" VALUES(6,'0006_failures','2026-12-29 18:11:06.649000');
INSERT INTO "schema_migration" VALUES(7,'0007_turns','2026-12-29 18:11:06.659491');
INSERT INTO "schema_migration" VALUES(8,'0008_phases','2026-12-29 18:11:06.681955');
INSERT INTO "schema_migration" VALUES(9,'0009_issuers','2026-12-29 18:11:06.688247');
INSERT INTO "schema_migration" VALUES(10,'0010_scoped_keys','2026-12-29 18:11:06.689521');
INSERT INTO "schema_migration" VALUES(11,'0011_shared_addresses','2026-12-29 18:11:06.694098');
INSERT INTO "schema_migration" VALUES(12,'0012_labels','2026-12-29 18:11:06.695507');
INSERT INTO "schema_migration" VALUES(13,'0013_calls','2026-12-29 18:11:06.701753');
INSERT INTO "schema_migration" VALUES(14,'0015_origins','2026-12-29 18:11:06.704432');
INSERT INTO "schema_migration" VALUES(15,'0016_schedules','2026-12-29 18:11:06.706275');
INSERT INTO "schema_migration" VALUES(16,'0017_limit_keys','2026-12-29 18:11:06.710951');
INSERT INTO "schema_migration" VALUES(17,'0018_previews','2026-12-29 18:11:06.718192');
INSERT INTO "schema_migration" VALUES(18,'0020_console','2026-12-29 18:11:06.721173');
INSERT INTO "schema_migration" VALUES(19,'0021_revisions','2026-12-29 18:11:06.723214');
INSERT INTO "schema_migration" VALUES(20,'0022_parents','2026-12-29 18:11:06.724188');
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
INSERT INTO "scoped_key" VALUES('key-kej79ox3ampe8had','shop','ci','deploy','498c7534307e11b4676357f04dc41c3fa06b62cf362ac16e79f0964b2d534eab','ops',1796126400000,NULL,NULL,NULL);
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
INSERT INTO "step" VALUES(1,-1,'first','completed',0,1,'task_01a23179de007c9b86d0b2b716e0be84c111c64de2f7',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,59,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(1,-1,'second','completed',0,1,'task_01a23179de007c9b86d0b2b716e0be844ee2bce48828',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,59,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(2,-1,'first','completed',0,1,'task_01a23179de007c9b86d0e010b72c22feff626eb42919',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(2,-1,'second','failed',0,1,'task_01a23179de007c9b86d0e010b72c22fe865ab31d4ead',NULL,NULL,NULL,1796126400000,1796126400000,'handler_error','tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',500,'{\"error\": {\"message\": \"tab\\t line\\r\\n slash\\\\ \\\\N \\\\. quote''\\\" nul\\u0000 \\u00e9 \\ud83d\\udd70\", \"retryable\": false}}',NULL,NULL,0,NULL,NULL,1,'0cc6876633a1');
INSERT INTO "step" VALUES(3,-1,'never','cancelled',0,0,'task_01a23179de007c9b86d11a2db7966ed4000000000001',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(4,-1,'flaky','waiting',0,1,'task_01a23179de007c9b86d1806f35dc9233ac394b944640',NULL,NULL,NULL,1796126400000,NULL,'handler_error','broken',500,'{\"error\": {\"message\": \"broken\", \"retryable\": true}}',NULL,NULL,0,NULL,NULL,1,'f526795c9539');
INSERT INTO "step" VALUES(5,-1,'later','running',0,1,'task_01a23179de007c9b86d1b14434b26943e206ecc993e4',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(6,-1,'taken','running',0,1,'task_01a23179de007c9b86d1e0889566f1b8207654856c7a',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(7,-1,'free','waiting',0,0,'task_01a23179de007c9b86d212ca93075dc64dac0cb1cdee',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(8,-1,'nap','waiting',0,0,'task_01a23179de007c9b86d2391ee42d3a41137a2c5e7a5b',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(8,-1,'rare','skipped',0,0,NULL,NULL,'condition','''params.x eq 1'' does not hold',NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(9,-1,'one','waiting',0,0,'task_01a23179de007c9b86d25e66e90cbc2a000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(10,-1,'tell','waiting',0,1,'task_01a23179de007c9b86d29ac4050de09692120aa33829',NULL,NULL,NULL,1796126400000,NULL,'run_not_found','no run of ''hooked'' has the key ''late''',NULL,NULL,NULL,NULL,0,NULL,NULL,1,'3ca79dd0e9ab');
INSERT INTO "step" VALUES(11,-1,'held','waiting',0,0,'task_01a23179de007c9b86d31fd8fc9ef5e37d5f849ddae9',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(12,-1,'scarce','running',0,1,'task_01a23179de007c9b86d3524f5e85155959fece58ba52',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(13,-1,'scarce','waiting',0,0,'task_01a23179de007c9b86d363a69958e207251092066b2f',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(14,-1,'own','waiting',0,0,'task_01a23179de007c9b86d39641ccfd11a57602fca5a218',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(15,-1,'one','waiting',0,0,'task_01a23179de007c9b86d3c5b4e504b474000000000002',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(17,-1,'each','waiting',0,0,NULL,NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,'3 2 0 1 0 6 0 3',0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(17,0,'each','completed',0,1,'task_01a23179de007c9b86d412e83a27abe7b6551ab84cd2',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,6,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(17,1,'each','running',0,1,'task_01a23179de007c9b86d412e83a27abe7e19cef0feaeb',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(18,-1,'sub','waiting',0,1,'task_01a23179de007c9b86d46c968d9637d0ff7e5a917b6c',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,'01a23179-de00-7c9b-86d5-3c2c0447bec6',NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(19,-1,'one','waiting',0,0,'task_01a23179de007c9b86d4ab93a09c4dae000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(20,-1,'one','waiting',0,0,'task_01a23179de007c9b86d4e53e03821a5a000000000001',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
INSERT INTO "step" VALUES(21,-1,'loop','waiting',0,0,'task_01a23179de007c9b86d52b0eec1a716ce6a4a8a9909c',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,'3 1 8d 0 2 2 2 0 0 0',NULL,1,NULL);
INSERT INTO "step" VALUES(21,-1,'patch','completed',0,1,'task_01a23179de007c9b86d52b0eec1a716cd7a28fa16d9b',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(22,-1,'first','running',0,1,'task_01a23179de007c9b86d53c2c0447bec65d52b4b4031c',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(23,-1,'book','completed',0,1,'task_01a23179de007c9b86d5a0225a8192ab7bd1fa3e7578',NULL,NULL,NULL,1796126400000,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,3,NULL);
INSERT INTO "step" VALUES(23,-1,'unbook','running',0,1,'task_01a23179de007c9b86d5a0225a8192abaf098e414c28',NULL,NULL,NULL,1796126400000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,1,NULL);
INSERT INTO "step" VALUES(24,-1,'first','waiting',0,0,'task_01a23179de007c9b86d5f8939bc437dda5a05bae43fa',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,0,NULL);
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
INSERT INTO "step_call" VALUES(21,-1,'loop','a:1','task_01a23179de007c9b86d52b0eec1a716ce6a4a8a9909c:a:1','a',1,'run',1,'completed',1,1,'b09dc443b72a62090de1d37ed2ccb264',NULL,NULL,NULL,NULL,59,1796126400000,1796126400000,NULL,NULL,NULL,NULL,'"tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰"');
INSERT INTO "step_call" VALUES(21,-1,'loop','w:1:links','task_01a23179de007c9b86d52b0eec1a716ce6a4a8a9909c:w:1:links','w',1,'links',2,'completed',2,0,'b09dc443b72a62090de1d37ed2ccb264',NULL,NULL,NULL,NULL,82,1796126400000,1796126400000,' go ',NULL,NULL,NULL,'{"go":"https://foliot.example/@link/lnk_05ad00135d03420f47404155c081f8e500f5449e"}');
INSERT INTO "step_call" VALUES(21,-1,'loop','w:1','task_01a23179de007c9b86d52b0eec1a716ce6a4a8a9909c:w:1','w',1,'wait',3,'waiting',NULL,0,'b09dc443b72a62090de1d37ed2ccb264',NULL,'wait_82ce4b835b6833c6b42277f7',NULL,NULL,0,1796126400000,NULL,' go ',NULL,NULL,NULL,NULL);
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
INSERT INTO "task" VALUES(4,-1,'flaky','task_01a23179de007c9b86d1806f35dc9233ac394b944640','shop','retrying','push','shop retrying  0 ','shop',1796126465356,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(5,-1,'later','task_01a23179de007c9b86d1b14434b26943e206ecc993e4','shop','deferred','claimed','shop deferred  0 ','shop',1796130000000,0,0,0,NULL,'bfde702c44ea78a10dde620710e5977d',1796130000000,NULL,NULL,0);
INSERT INTO "task" VALUES(6,-1,'taken','task_01a23179de007c9b86d1e0889566f1b8207654856c7a','shop','claimed','claimed','shop claimed  0 ','shop',1796130000000,0,0,0,NULL,'20d1e607ed5247bc57e0f0163b340fee',1796130000000,NULL,NULL,0);
INSERT INTO "task" VALUES(7,-1,'free','task_01a23179de007c9b86d212ca93075dc64dac0cb1cdee','shop','worker','pull','shop worker free 0 ','shop',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(8,-1,'nap','task_01a23179de007c9b86d2391ee42d3a41137a2c5e7a5b','shop','sleep','waiting','shop sleep  0 ','shop',1796130000000,0,0,0,NULL,NULL,NULL,NULL,'sleep',NULL);
INSERT INTO "task" VALUES(9,-1,'one','task_01a23179de007c9b86d25e66e90cbc2a000000000001','shop','signal','waiting','shop signal  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(10,-1,'tell','task_01a23179de007c9b86d29ac4050de09692120aa33829','shop','relay','waiting','shop relay  0 ','shop',1796126401014,0,1,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(11,-1,'held','task_01a23179de007c9b86d31fd8fc9ef5e37d5f849ddae9','shop','paused','push','shop paused  0 ','shop',1796126400000,1,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(12,-1,'scarce','task_01a23179de007c9b86d3524f5e85155959fece58ba52','shop','limited','pushing','shop limited  0 ','shop/limited/scarce',1796126460000,0,0,0,'e02a50939f8f4c63','cfc97ffea06f0ec5e1226136f4ecc65a',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(13,-1,'scarce','task_01a23179de007c9b86d363a69958e207251092066b2f','shop','limited','push','shop limited  0 shop/limited/scarce','shop/limited/scarce',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(14,-1,'own','task_01a23179de007c9b86d39641ccfd11a57602fca5a218','shop','keyed','pull','shop keyed own 0 *shop/keyed/own','*shop/keyed/own tab\t line\r\n slash\\ \\N \\. quote''\" nul\u0000 é 🕰',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task" VALUES(15,-1,'one','task_01a23179de007c9b86d3c5b4e504b474000000000002','shop','serial','waiting','shop serial  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(17,1,'each','task_01a23179de007c9b86d412e83a27abe7e19cef0feaeb','shop','items','pushing','shop items  0 ','shop',1796126460000,0,0,0,'e02a50939f8f4c63','befd30a34eb4893d377f496232bd733c',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(18,-1,'sub','task_01a23179de007c9b86d46c968d9637d0ff7e5a917b6c','shop','child','waiting','shop child  0 ','shop',NULL,0,1,0,NULL,NULL,NULL,NULL,'child',NULL);
INSERT INTO "task" VALUES(19,-1,'one','task_01a23179de007c9b86d4ab93a09c4dae000000000001','shop','hooked','waiting','shop hooked  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(20,-1,'one','task_01a23179de007c9b86d4e53e03821a5a000000000001','shop','followed','waiting','shop followed  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',NULL);
INSERT INTO "task" VALUES(21,-1,'loop','task_01a23179de007c9b86d52b0eec1a716ce6a4a8a9909c','shop','function','waiting','shop function  0 ','shop',NULL,0,0,0,NULL,NULL,NULL,' go ','signal',0);
INSERT INTO "task" VALUES(22,-1,'first','task_01a23179de007c9b86d53c2c0447bec65d52b4b4031c','shop','pair','pushing','shop pair  0 ','shop',1796126460000,0,0,0,'e02a50939f8f4c63','9eb3ff1c4b8ac348e2b3a7e654777378',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(23,-1,'unbook','task_01a23179de007c9b86d5a0225a8192abaf098e414c28','shop','undoing','pushing','shop undoing  0 ','shop',1796126460000,0,0,0,'e02a50939f8f4c63','23259d1cd4175f1c3abd17be19d22c8e',1796126460000,NULL,NULL,0);
INSERT INTO "task" VALUES(24,-1,'first','task_01a23179de007c9b86d5f8939bc437dda5a05bae43fa','shop','pair','push','shop pair  0 ','shop',1796126400000,0,0,0,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "trigger_secret" VALUES('shop','HOOK','v1.pGyab-NTI3O_PxkQaroHbp9709IDyJpIjOGQPWHn9XcF5dpg2MReea_erZY_HmsKhWxKVRYOLCl0Jlm7.gSEYU8eutFxt5-C9tnstkyT-hzFx3ncyVvfHgHiUvSGLXKUVtrQ6wcx0KkKDiyNDWHEVPfbsEEA',NULL,NULL,1796126400000,'ops');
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
INSERT INTO "workspace" VALUES('ws-5ri0ekmj77d8pl2w','Shop',1796126400000);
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
CREATE INDEX run_by_parent ON run (parent_uuid) WHERE parent_uuid IS NOT NULL;
COMMIT;
